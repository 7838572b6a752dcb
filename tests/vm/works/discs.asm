; At each key, prints the text at the start of the floppy's second sector, then changes its first two letters.
%include "common.inc"
        say "Insert a disc", 13, 10, 10
again:  xor ah, ah
        int 0x16
retry:  mov ax, 0x0201
        call sector
        jc retry
        mov si, 0x8000
letter: lodsb
        test al, al
        jz spoil
        call put
        jmp letter
spoil:  mov word [0x8000], "Ma"
        mov ax, 0x0301
        call sector
        jmp again
sector: mov bx, 0x8000
        mov cx, 2
        xor dx, dx
        int 0x13
        ret
        finish
