# yaml-language-server: $schema=../schemas/technique.schema.json
version: 1
id: supply-the-missing-runtime
when: The entry point will not start, and names a module, a library or an interpreter that it lacks.
problem: >-
  A golden has only its operating system. A work that counted on a player, a toolkit or a library
  being installed needs that runtime put in first.
drives: [the tools library, the data-link CD, the helper's own installer]
needs: {capabilities: [mount_cd, copy, launch]}
parameters:
  type: object
  required: [helper]
  properties:
    helper: {type: string, description: "A tool's id, or that of one of the manifest's helpers."}
    reboot: {type: boolean, default: false, description: Restart the guest afterwards.}
phase: prepare
steps:
  - install: "{{ helper }}"
  - {when: reboot, reboot: {}}
caveats:
  - >-
    The helper may not be the version that the work was made with. Fonts, timing and colours can
    differ between versions, so compare the result with documentation of the original.
symptoms:
  - pattern: "No module named '?(?P<runtime>\\w+)"
    means: Python lacks a module
  - pattern: '(?P<runtime>lib[\w+.-]+\.so[\d.]*)(: cannot open shared object| => not found)'
    means: A shared library is missing
  - pattern: "could not be started: .*No such file or directory: '([^']*/)?(?P<runtime>[^'/]+)'"
    means: The program that runs the entry point is missing
  - pattern: '(?P<runtime>[\w+.-]+)[''’]?: (command )?not found|env: .?(\w+).?: No such file'
    means: A program that the work starts is missing
  - pattern: '(?P<runtime>[\w.-]+\.(dll|ocx)).{0,40}(not found|missing)|missing export|0xC0000135|code 3221225781'
    means: A Windows library is missing, or is the wrong version
