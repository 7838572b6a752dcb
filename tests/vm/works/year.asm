; Says whether the hardware clock is in 1997.
%include "common.inc"
        mov ah, 4
        int 0x1a
        cmp cx, 0x1997
        jne idle
        say "It is the past"
        finish
