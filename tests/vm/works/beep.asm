; Sounds 440 Hz on the PC speaker.
%include "common.inc"
        mov al, 0xb6
        out 0x43, al
        mov ax, 1193182 / 440
        out 0x42, al
        mov al, ah
        out 0x42, al
        in al, 0x61
        or al, 3
        out 0x61, al
        finish
