# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: visual-basic
name: Visual Basic
kind: Visual Basic program
detect:
  - structure: {library: [msvbvm*.dll, vb40032.dll, vb40016, vbrun*]}
  - extension: [.vbp, .vbx]
analysis:
  look_for: The OCX and VBX controls that its strings name.
environment:
  bases: [windows-xp, windows-98se, windows-2000]
  steps:
    - {do: Install the runtime library that it imports., supply: vb-runtime}
    - Register its controls with regsvr32.
fidelity: Timers tick every 55 ms on Windows 98, and faster on later systems.
