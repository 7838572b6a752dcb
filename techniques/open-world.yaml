# yaml-language-server: $schema=../schemas/technique.schema.json
version: 1
id: open-world
when: No named technique fits.
problem: Anything else. The steps are written in the manifest itself.
drives: [whatever its steps name]
parameters:
  type: object
  minProperties: 1
  properties:
    steps: {type: array, minItems: 1, description: "Steps, taken as they are written."}
    routes: {type: array, minItems: 1, description: "Routes for the gateway, as they are written."}
phase: [prepare, perform, diagnose]
steps:
  - "{{ steps }}"
routes:
  - "{{ routes }}"
caveats:
  - These steps were written for this one work. The manifest is the only account of what they change.
