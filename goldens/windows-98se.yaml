# yaml-language-server: $schema=../schemas/golden.schema.json
version: 1
id: windows-98se
os: {family: windows, name: Windows 98 SE}
era: "1999"
status: >-
  Its agent runs on Python 2.5, with no process control, registry or shell. It is always emulated,
  since it fails on fast processors, and takes 512 MiB at most.
  Its hardware has been started only as far as the firmware, and the system itself has not been run.
licence:
  name: Microsoft's licence for Windows 98 SE
  redistributable: false
  notes: You bring your own licensed copy. Nothing of it ships with reconcile.
tls: legacy
hardware:
  memory: 256MiB
  cpu: pentium2
  emulate: true
  disk_bus: ide
  video: cirrus
  sound: sb16
  nic: pcnet
  pointer: {device: ps2}
  local_time: true
agent:
  build: windows-98
  transports: [tcp]
  work_folder: C:/work
  helpers_folder: C:/helpers
  capabilities:
    [audit, capabilities, checksum, click, copy, delete, forget_run, keys, launch, list_files, make_folder, mount_cd,
     move, ping, press_button, python, read_file, reboot, reseed, run_status, screenshot, set_attributes, set_clock,
     set_display, set_polling, stat, supervise, sync, system_info, trust_certificate, windows, write_file]
