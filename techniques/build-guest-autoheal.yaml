# yaml-language-server: $schema=../schemas/technique.schema.json
version: 1
id: build-guest-autoheal
when: The work must run unattended for months, and is known to crash now and then.
problem: >-
  A crash or a reboot leaves an empty desktop until someone acts. This has the guest itself start the
  work at every boot and again whenever it dies, with no help from the host.
drives: [the agent's supervisor]
needs: {capabilities: [supervise], artwork: [entry]}
parameters:
  type: object
  properties:
    restart_after: {type: string, default: 2s, description: The pause before each restart.}
phase: perform
steps:
  - supervise: {restart_after: "{{ restart_after }}"}
caveats:
  - A restart begins the work afresh, so a visitor may see it blink and lose its place.
  - The guest does not repeat perform steps after a restart. It does not notice a hang, only a death.
symptoms:
  - pattern: '(exited with code -?\d+|was killed by \w+) after \d{2,}\.\d s'
    in: reasons
    means: The work ran for a while before it died
