# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: win32
name: Windows
kind: Windows program
detect:
  - {structure: {format: PE program, architecture: x86-64}, bases: [windows-10, windows-7, windows-11]}
  - {structure: {format: PE program, property: [needs Windows 6.*, needs Windows 10.*]}, bases: [windows-10, windows-7]}
  - {structure: {format: PE program, property: [subsystem windowed, subsystem console]}, role: program}
  - structure: {format: [PE *, Windows Installer]}
analysis:
  look_for: Libraries that are neither in the bundle nor part of Windows.
environment:
  bases: [windows-xp, windows-98se, windows-2000, windows-7, windows-10]
fidelity: Direct3D and OpenGL are drawn in software at best. MIDI sounds as the guest's synthesiser does.
