# yaml-language-server: $schema=../schemas/golden.schema.json
version: 1
id: macos-snow-leopard
os: {family: macos, name: Mac OS X 10.6 Snow Leopard}
era: "2009"
status: >-
  For Intel. It boots through an OpenCore disk of your own. RECONCILE_APPLE_SMC_KEY gives the key from
  your Mac, unless OpenCore stands in for that chip.
  Its hardware has been started only as far as the firmware, and the system itself has not been run.
licence:
  name: Apple's licence for Mac OS X 10.6 Snow Leopard
  redistributable: false
  notes: You bring your own copy, whose licence may tie it to Apple's hardware. Nothing of it ships with reconcile.
tls: legacy
hardware:
  board: q35
  memory: 2GiB
  cpu: Penryn
  uefi: true
  loader: OpenCore
  apple_smc: true
  usb_keyboard: true
  disk_bus: sata
  video: vmvga
  sound: ich6
  nic: e1000-82545em
  pointer: {device: usb-tablet}
agent:
  build: macosx
  transports: [tcp]
  work_folder: /Users/Shared/work
  helpers_folder: /Users/Shared/helpers
  capabilities:
    [audit, capabilities, checksum, click, copy, delete, forget_run, keys, kill, launch, list_files, log, make_folder,
     mount_cd, move, ping, press_button, processes, python, read_file, reboot, reseed, run_status, screenshot,
     set_attributes, set_clock, set_polling, shell, stat, supervise, sync, system_info, trust_certificate, windows,
     write_file]
