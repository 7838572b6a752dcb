# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: classic-mac
name: Classic Mac OS
kind: classic Mac program
detect:
  - {mac_type: APPL, structure: {element: [resource CODE, resource cfrg]}, role: program}
  - mac_type: [APPL, INIT, cdev, shlb]
  - structure: {format: PEF code}
analysis:
  look_for: "Extensions and fonts that it needs. A program with no resource fork was damaged on its way here."
environment:
  bases: [macos-9, macos-tiger]
  steps:
    - Put its extensions and fonts in the System Folder.
fidelity: 68k code runs under the system's own emulator, and some early programs fail there. The guest has no sound.
