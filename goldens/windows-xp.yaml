# yaml-language-server: $schema=../schemas/golden.schema.json
version: 1
id: windows-xp
os: {family: windows, name: Windows XP}
era: "2001"
status: >-
  Python 3.4 is the last that runs on it. Without the virtio serial driver, a wizard opens at each boot.
  Its hardware has been started only as far as the firmware, and the system itself has not been run.
licence:
  name: Microsoft's licence for Windows XP
  redistributable: false
  notes: You bring your own licensed copy. Nothing of it ships with reconcile.
tls: legacy
hardware:
  memory: 1GiB
  cpu: qemu32
  disk_bus: ide
  sound: ac97
  nic: rtl8139
  pointer: {device: usb-tablet}
  local_time: true
agent:
  build: windows
  transports: [virtio-serial, tcp]
  lanes: 4
  work_folder: C:/work
  helpers_folder: C:/helpers
  capabilities:
    [audit, capabilities, checksum, click, copy, delete, forget_run, get_registry, keys, kill, launch, list_files,
     log, make_folder, mount_cd, move, ping, press_button, processes, python, read_file, reboot, reseed, run_status,
     screenshot, set_attributes, set_clock, set_display, set_polling, set_registry, shell, stat, supervise, sync,
     system_info, trust_certificate, windows, write_file]
