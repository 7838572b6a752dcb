# yaml-language-server: $schema=../schemas/manifest.schema.json
version: 1
name: first-light
about: {title: First Light, year: 2026}
base: linux-desktop
artwork:
  source: ../examples/first-light
  entry: dawn.py
gate:
  process: dawn.py
  screen: {painting: true, moving: true, shows: [First Light]}
