# yaml-language-server: $schema=../schemas/golden.schema.json
version: 1
id: windows-10
os: {family: windows, name: Windows 10}
era: "2015"
status: >-
  It boots by BIOS. Several serial lanes are reported to stall it, so it has one.
  Its hardware has been started only as far as the firmware, and the system itself has not been run.
licence:
  name: Microsoft's licence for Windows 10
  redistributable: false
  notes: You bring your own licensed copy. Nothing of it ships with reconcile.
hardware:
  memory: 4GiB
  cpus: 2
  cpu: Westmere
  hyperv: true
  disk_bus: sata
  sound: ich6
  nic: e1000
  pointer: {device: usb-tablet}
  local_time: true
agent:
  build: windows
  transports: [virtio-serial, tcp]
  lanes: 1
  work_folder: C:/work
  helpers_folder: C:/helpers
  capabilities:
    [audit, capabilities, checksum, click, copy, delete, forget_run, get_registry, keys, kill, launch, list_files,
     log, make_folder, mount_cd, move, ping, press_button, processes, python, read_file, reboot, reseed, run_status,
     screenshot, set_attributes, set_clock, set_display, set_polling, set_registry, shell, stat, supervise, sync,
     system_info, trust_certificate, windows, write_file]
