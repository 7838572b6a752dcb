# yaml-language-server: $schema=../schemas/technique.schema.json
version: 1
id: dead-on-purpose
when: The work calls a host that should stay gone, such as a counter, an advertiser or an update check.
problem: >-
  Such a call is a miss, and hides the misses that matter. This records that the host is meant to be dead,
  and chooses how it fails.
drives: [the gateway]
needs: {network: true}
parameters:
  type: object
  required: [host]
  properties:
    host: {type: string, description: "Its name or address; *.name for all names under one; * for all others."}
    port: {type: integer, description: "Left out: any."}
    how: {type: string, enum: [refused, silent, no-such-name], default: refused, description: Silent makes the call time out.}
phase: prepare
routes:
  - {host: "{{ host }}", port: "{{ port }}", dead: "{{ how }}"}
caveats:
  - Whatever this host gave the work is absent.
