# yaml-language-server: $schema=../schemas/technique.schema.json
version: 1
id: drive-the-gui-per-os
when: The work waits for a key or a click before it begins, or a dialog stands in its way.
problem: >-
  Each system takes synthetic input in its own way, and some take none. This uses the virtual keyboard
  and pointer instead, which every guest obeys, corrected by the golden's pointer hints.
drives: [the hypervisor's keyboard and pointer, screen reading]
parameters:
  type: object
  properties:
    wait_for: {type: string, description: Text that shows when the work is ready for input.}
    click: {type: string, description: Text to click on.}
    click_at: {type: array, items: {type: integer}, minItems: 2, maxItems: 2, description: "A position, as [x, y]."}
    type: {type: string, description: Text to type.}
    press: {type: [array, string], description: "Keys to press, such as enter or alt+f4."}
    until: {type: string, description: Text that shows when the input has had its effect.}
    within: {type: string, default: 60s, description: How long to wait for each text.}
  minProperties: 2
phase: [perform, prepare]
steps:
  - {when: wait_for, wait: {text: "{{ wait_for }}", within: "{{ within }}"}}
  - {when: click, click: {text: "{{ click }}", within: "{{ within }}"}}
  - {when: click_at, click: {at: "{{ click_at }}"}}
  - {when: type, type: "{{ type }}"}
  - {when: press, press: "{{ press }}"}
  - {when: until, wait: {text: "{{ until }}", within: "{{ within }}"}}
caveats:
  - The input is given for the visitor, who will not see or make this first choice.
  - Keys are those of a US keyboard. A guest with another layout reads some of them differently.
symptoms:
  - pattern: '(press|hit) (any key|a key|enter|return|space)|click (here|anywhere|to \w+)'
    in: screen
    means: The screen asks for input
  - pattern: '^dialog: .*'
    in: windows
    means: A dialog is open
  - pattern: 'network password|new hardware|not recommended'
    in: screen
    means: The system has opened a dialog that waits for an answer
