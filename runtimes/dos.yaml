# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: dos
name: DOS
kind: DOS program
detect:
  - {structure: {format: DOS program}, role: program}
  - {extension: .com, role: program}
  - {extension: [.bat, .cmd], role: program, bases: [windows-xp, windows-98se, windows-7]}
analysis:
  look_for: "The video mode, the sound card's settings, and any DOS extender or memory manager that it needs."
environment:
  bases: windows-98se
  steps:
    - Set BLASTER to match the sound card, and run it full screen.
fidelity: Unless machine.speed is set, timing loops run too fast, and Turbo Pascal programs may stop with error 200.
