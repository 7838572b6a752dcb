; Draws, waits half a second, and triple-faults, which restarts the machine.
%include "common.inc"
        say "Here I am"
        mov cx, 9
tick:   hlt
        loop tick
        lidt [nothing]
        int3
nothing: dw 0, 0, 0
        finish
