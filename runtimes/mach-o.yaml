# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: mach-o
name: Mac OS X
kind: Mac OS X program
detect:
  - {structure: {format: Mach-O program, architecture: [x86, x86-64]}, role: program, bases: macos-snow-leopard}
  - {structure: {format: Mach-O program, architecture: PowerPC*}, role: program, bases: [macos-tiger, macos-snow-leopard]}
  - structure: {format: Mach-O *}
analysis:
  look_for: "Its frameworks, and LSMinimumSystemVersion in Info.plist, which may be later than any golden."
environment:
  steps:
    - For PowerPC code on Snow Leopard, install Rosetta.
fidelity: Quartz Extreme and Core Image have no graphics card to run on.
