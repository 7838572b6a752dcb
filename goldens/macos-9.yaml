# yaml-language-server: $schema=../schemas/golden.schema.json
version: 1
id: macos-9
os: {family: classic-mac, name: Mac OS 9.2.2}
era: "2001"
status: >-
  Its agent runs on MacPython 2.3, one call at a time, and shares the artwork's network card. It has
  no sound, and a new CD takes a new boot. Its disk must be called Macintosh HD.
  Its hardware has been started only as far as the firmware, and the system itself has not been run.
licence:
  name: Apple's licence for Mac OS 9.2.2
  redistributable: false
  notes: You bring your own copy, whose licence may tie it to Apple's hardware. Nothing of it ships with reconcile.
tls: legacy
hardware:
  board: mac99-cuda
  memory: 512MiB
  cpu: G4
  nic: sungem
agent:
  build: macos-9
  transports: [tcp]
  control_nic: false
  work_folder: /Macintosh HD/work
  helpers_folder: /Macintosh HD/helpers
  capabilities:
    [audit, capabilities, checksum, copy, delete, forget_run, kill, launch, list_files, log, make_folder, mount_cd,
     move, ping, processes, python, read_file, reboot, reseed, run_status, set_attributes, set_polling, stat,
     supervise, sync, system_info, write_file]
