# yaml-language-server: $schema=../schemas/manifest.schema.json
version: 1
name: harmonograph
about: {title: Harmonograph, year: 2026}
base: linux-desktop
artwork:
  source: ../examples/harmonograph
  entry: harmonograph.py
gate:
  process: harmonograph.py
  screen: {painting: true, moving: true, shows: [Harmonograph]}
techniques:
  - use: supply-the-missing-runtime
    with: {helper: tk-runtime}
