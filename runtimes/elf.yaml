# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: elf
name: Linux
kind: Linux program
detect:
  - {structure: {format: ELF program, architecture: [x86-64, x86]}, role: program, bases: linux-desktop}
  - structure: {format: ELF *}
analysis:
  look_for: "Its processor and its libraries. A 32-bit program needs 32-bit ones, which linux-desktop lacks."
environment:
  steps:
    - Supply the libraries that it needs, in the versions that it names.
fidelity: OpenGL is drawn in software. Programs that open /dev/dsp need OSS emulation to be heard.
