# yaml-language-server: $schema=../schemas/golden.schema.json
version: 1
id: windows-2000
os: {family: windows, name: Windows 2000}
era: "2000"
status: >-
  Its agent runs on Python 2.7, and is reached by TCP alone.
  Its hardware has been started only as far as the firmware, and the system itself has not been run.
licence:
  name: Microsoft's licence for Windows 2000
  redistributable: false
  notes: You bring your own licensed copy. Nothing of it ships with reconcile.
tls: legacy
hardware:
  memory: 512MiB
  cpu: pentium3
  disk_bus: ide
  video: cirrus
  sound: ac97
  nic: rtl8139
  pointer: {device: usb-tablet}
  local_time: true
agent:
  build: windows-2000
  transports: [tcp]
  work_folder: C:/work
  helpers_folder: C:/helpers
  capabilities:
    [audit, capabilities, checksum, click, copy, delete, forget_run, get_registry, keys, kill, launch, list_files,
     log, make_folder, mount_cd, move, ping, press_button, processes, python, read_file, reboot, reseed, run_status,
     screenshot, set_attributes, set_clock, set_display, set_polling, set_registry, shell, stat, supervise, sync,
     system_info, trust_certificate, windows, write_file]
