; Interference: ripples from two stones cross a pond, in the 512 bytes of a boot sector.
; The picture is drawn once. Only the palette turns.
;
;     nasm -o interference.img interference.asm

        bits 16
        org 0x7c00

        cli
        xor ax, ax
        mov ds, ax
        mov ss, ax
        mov sp, 0x7c00
        sti
        cld
        mov ax, 0x13            ; 320x200 in 256 colours
        int 0x10
        push 0xa000
        pop es
        fninit

        xor di, di
        xor dx, dx              ; y
row:    xor cx, cx              ; x
pixel:  mov si, stones
        call ripple
        call ripple
        faddp
        fimul word [contrast]
        fistp word [scratch]
        mov al, [scratch]
        stosb
        inc cx
        cmp cx, 320
        jb pixel
        inc dx
        cmp dx, 200
        jb row

turn:   hlt                     ; until the next tick of the clock, 18 times a second
        add bl, 3
        mov dx, 0x3c8
        xor al, al
        out dx, al
        inc dx
        mov cx, 256
colour: mov al, cl
        add al, bl
        jns .rising
        not al                  ; a triangle wave, from 0 to 127
.rising:
        shr al, 1
        mov bh, al
        mul al
        shr ax, 6
        mov ah, al
        mul ah
        shr ax, 6
        out dx, al              ; red comes last, and only on the crests
        mov al, bh
        mul al
        shr ax, 6
        out dx, al              ; green
        mov al, bh
        shr al, 1
        add al, 16
        out dx, al              ; blue
        loop colour
        jmp turn

; Push the height of the wave at cx,dx from the stone at si, and step si to the next stone.
ripple: lodsw
        sub ax, cx
        call square
        lodsw
        sub ax, dx
        call square
        faddp
        fsqrt
        fidiv word [wavelength]
        fsin
        ret

square: mov [scratch], ax
        fild word [scratch]
        fmul st0, st0
        ret

stones:     dw 104, 78, 222, 126
wavelength: dw 6
contrast:   dw 44
scratch:    dw 0

        times 510 - ($ - $$) db 0
        dw 0xaa55
