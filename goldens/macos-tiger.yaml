# yaml-language-server: $schema=../schemas/golden.schema.json
version: 1
id: macos-tiger
os: {family: macos, name: Mac OS X 10.4 Tiger}
era: "2005"
status: >-
  For PowerPC. It has no sound, and a new CD takes a new boot.
  Its hardware has been started only as far as the firmware, and the system itself has not been run.
licence:
  name: Apple's licence for Mac OS X 10.4 Tiger
  redistributable: false
  notes: You bring your own copy, whose licence may tie it to Apple's hardware. Nothing of it ships with reconcile.
tls: legacy
hardware:
  board: mac99-pmu
  memory: 896MiB
  cpu: G4
  nic: sungem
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
