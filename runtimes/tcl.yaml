# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: tcl
name: Tcl and Tk
kind: Tcl program
detect:
  - {structure: {format: Tcl}, role: program}
analysis:
  look_for: The packages that it requires.
environment:
  bases: [linux-desktop, windows-xp]
  steps:
    - {do: Install Tcl and Tk., supply: tcl}
fidelity: Tk 8.5 changed the look of controls, and smooths fonts on X11.
