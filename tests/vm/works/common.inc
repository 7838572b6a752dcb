; The start of each test boot sector: a cleared text screen, and `say` to print.
        bits 16
        org 0x7c00

%macro say 1+
        call print
        db %1, 0
%endmacro

%macro finish 0
idle:   hlt
        jmp idle
        times 510 - ($ - $$) db 0
        dw 0xaa55
%endmacro

        xor ax, ax
        mov ds, ax
        mov es, ax
        mov ax, 3
        int 0x10
        jmp start

print:  pop si
.next:  lodsb
        test al, al
        jz .done
        call put
        jmp .next
.done:  jmp si

put:    mov ah, 0x0e
        int 0x10
        ret

start:
