# yaml-language-server: $schema=../schemas/technique.schema.json
version: 1
id: freeze-known-good
when: The work runs, but takes time to load or settle, and the ready snapshot should come after that.
problem: >-
  A machine is frozen as soon as its gate passes, which may be during a splash screen, or with files
  not yet on the disk. This holds the gate back until the right moment, and flushes the disk so that
  it is sound without the memory too.
drives: [screen reading, the guest's disk cache]
parameters:
  type: object
  properties:
    shows: {type: string, description: Text that shows once the work has loaded.}
    gone: {type: string, description: Text that shows only while it is loading.}
    still: {type: string, description: "How long the screen must have been unchanged, such as 5s."}
    within: {type: string, default: 5m, description: How long to wait for each.}
phase: perform
steps:
  - {when: shows, wait: {text: "{{ shows }}", within: "{{ within }}"}}
  - {when: gone, wait: {text: "{{ gone }}", absent: true, within: "{{ within }}"}}
  - {when: still, wait: {still: "{{ still }}", within: "{{ within }}"}}
  - {os: [linux, windows, macos], sync: {}}
caveats:
  - >-
    Every resume starts from the same instant. The work's opening is not seen again, and what it
    drew by chance before that instant is the same each time.
symptoms:
  - pattern: '\bloading\b|please wait'
    in: screen
    means: The work seems to be still loading
