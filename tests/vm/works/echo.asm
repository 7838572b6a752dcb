; Prints what is typed.
%include "common.inc"
        say "Press any key", 13, 10, 10
again:  xor ah, ah
        int 0x16
        call put
        jmp again
        finish
