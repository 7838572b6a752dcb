; Follows a PS/2 mouse from the middle of a 640x480 screen, and lights a pixel wherever it is clicked.
%include "common.inc"
        mov ax, 0x12
        int 0x10
        mov bx, 15
        say "Click anywhere"
        mov ax, 0xc205          ; packets of three bytes
        mov bh, 3
        int 0x15
        mov ax, 0xc207
        mov bx, moved
        int 0x15
        mov ax, 0xc200
        mov bh, 1
        int 0x15
        sti
        jmp idle

moved:  pusha
        mov bp, sp
        movsx cx, byte [bp + 24]
        add cx, [cs:x]
        jns .across
        xor cx, cx
.across:
        movsx ax, byte [bp + 22]
        mov dx, [cs:y]
        sub dx, ax
        jns .down
        xor dx, dx
.down:  mov [cs:x], cx
        mov [cs:y], dx
        test byte [bp + 26], 1
        jz .done
        mov ax, 0x0c0f
        xor bx, bx
        int 0x10
.done:  popa
        retf

x:      dw 320
y:      dw 240
        finish
