# yaml-language-server: $schema=../schemas/manifest.schema.json
version: 1
name: interference
about: {title: Interference, year: 2026}
base: bare-pc
artwork:
  media:
    - {file: ../examples/interference/interference.img, as: floppy, boot: true}
gate:
  screen: {painting: true, moving: true}
