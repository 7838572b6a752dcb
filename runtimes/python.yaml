# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: python
name: Python
kind: Python program
detect:
  - {structure: {format: Python, module: [win32*, winsound, _winreg, winreg]}, bases: [windows-7, windows-xp, windows-10]}
  - {structure: {format: Python}, role: program}
  - extension: [.pyc, .pyo, .pyd]
  - {structure: {format: [PE program, ELF program]}, strings: [_MEIPASS, PYTHONSCRIPT], standalone: true}
vendored:
  - folder: site-packages
  - folder: dist-packages
  - {has: pyvenv.cfg, only: [bin/*, scripts/*, lib/*, lib64/*, include/*, share/*, pyvenv.cfg]}
  - {has: [os.py, encodings, site.py]}
analysis:
  look_for: Modules that are neither in the bundle nor part of Python.
environment:
  bases: [linux-desktop, windows-7, windows-xp]
  steps:
    - {do: Install Python., supply: python, os: windows}
fidelity: Random sequences and the order of dictionaries differ between versions.
