# yaml-language-server: $schema=../schemas/golden.schema.json
version: 1
id: windows-8.1
os: {family: windows, name: Windows 8.1}
era: "2013"
status: >-
  It needs no virtio driver, since its agent is reached by TCP alone.
  Its hardware has been started only as far as the firmware, and the system itself has not been run.
licence:
  name: Microsoft's licence for Windows 8.1
  redistributable: false
  notes: You bring your own licensed copy. Nothing of it ships with reconcile.
hardware:
  memory: 2GiB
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
  transports: [tcp]
  work_folder: C:/work
  helpers_folder: C:/helpers
  capabilities:
    [audit, capabilities, checksum, click, copy, delete, forget_run, get_registry, keys, kill, launch, list_files,
     log, make_folder, mount_cd, move, ping, press_button, processes, python, read_file, reboot, reseed, run_status,
     screenshot, set_attributes, set_clock, set_display, set_polling, set_registry, shell, stat, supervise, sync,
     system_info, trust_certificate, windows, write_file]
