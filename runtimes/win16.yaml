# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: win16
name: 16-bit Windows
kind: Windows 3 program
detect:
  - {structure: {format: NE program}, role: program}
  - structure: {format: NE library}
analysis:
  look_for: "Modules that Windows 98 lacks, such as WinG or a 16-bit QuickTime."
environment:
  bases: [windows-98se, windows-xp, windows-2000]
  steps:
    - Keep its paths to short names, and try 256 colours.
fidelity: Window frames and system fonts are not those of Windows 3. 64-bit Windows cannot run it.
