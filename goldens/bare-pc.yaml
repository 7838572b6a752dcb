# yaml-language-server: $schema=../schemas/golden.schema.json
version: 1
id: bare-pc
os: {family: none, name: No operating system}
era: 1981-1999
status: >-
  A PC with a BIOS and a blank hard disk, for works that boot from their own floppy, CD or disk.
  It has no agent, so a work is judged by its screen and its sound alone. Unless
  machine.speed slows the processor, a work that times itself by counting loops runs too fast.
licence:
  name: none
  redistributable: true
  notes: The image is an empty disk. The BIOS belongs to the host's QEMU.
tls: legacy
hardware:
  memory: 16MiB
  disk_bus: ide
  video: vga
  sound: pc-speaker
  nic: pcnet
  pointer: {device: ps2}
recipe:
  blank: {size: 504MiB}
