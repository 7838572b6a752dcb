; Boots and does nothing, so that the firmware's messages and their blinking cursor stay.
        bits 16
idle:   hlt
        jmp idle
        times 510 - ($ - $$) db 0
        dw 0xaa55
