# yaml-language-server: $schema=../schemas/technique.schema.json
version: 1
id: raw-socket-transparent-intercept
when: The work opens its own sockets, often to an address that is written into it, and ignores any proxy setting.
problem: >-
  Nothing in the guest can be set to redirect such a call. The gateway takes it at that very address and
  port, and hands it to a plugin or an archive, answers it with fixed text, or relays it to a live server.
drives: [the gateway]
needs: {network: true}
parameters:
  type: object
  required: [host]
  properties:
    host: {type: string, description: The address or name that the work calls.}
    port: {type: integer, description: "Needed for reply and relay. Left out: any."}
    protocol: {type: string, enum: [tcp, udp], description: "For reply and relay. Left out: tcp."}
    same_as: {type: string, description: "Treat it as a call to this host or host:port, which a plugin or a route answers."}
    reply: {type: string, description: "Or: send this text to whoever calls."}
    relay: {type: string, description: "Or: pass the bytes on to this live host or host:port."}
phase: prepare
routes:
  - host: "{{ host }}"
    port: "{{ port }}"
    protocol: "{{ protocol }}"
    same_as: "{{ same_as }}"
    reply: "{{ reply }}"
    relay: "{{ relay }}"
caveats:
  - What answers is a stand-in. It knows only as much of the protocol as was recovered, and has no other visitors.
symptoms:
  - {pattern: '^missed (tcp|udp) .*', in: network, means: The work opened a socket that nothing answers}
