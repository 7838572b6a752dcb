# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: boot-sector
name: PC boot sector
kind: self-booting work
detect:
  - {structure: {element: [boot code, El Torito boot record for a PC]}, role: boot}
  - {structure: {format: FAT volume, member: [io.sys, ibmbio.com, kernel.sys, ldlinux.sys]}, role: boot}
analysis:
  look_for: How much memory it needs. A whole system needs more than bare-pc has, so set machine.memory.
environment:
  bases: bare-pc
  steps:
    - Attach the image as its own kind of carrier, and boot from it.
fidelity: The processor runs too fast unless machine.speed is set, and the video card is a VGA whatever the work was made on.
