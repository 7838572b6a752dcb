# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: max
name: Max
kind: Max patch
detect:
  - {extension: [.maxpat, .mxb, .mxt], role: document}
  - {magic: max v2;, role: document}
  - {mac_type: maxb, role: document, bases: [macos-9, macos-tiger]}
  - extension: [.mxe, .mxe64, .mxo, .amxd]
analysis:
  look_for: "Objects that are not Max's own, and the MIDI, audio and serial devices that it expects."
environment:
  bases: [macos-snow-leopard, windows-7, windows-xp, macos-tiger, macos-9]
  steps:
    - {do: "Install the Max runtime of the patch's version, with its externals.", supply: max}
fidelity: Emulation adds latency and jitter to sound. Mac guests may have no sound at all.
