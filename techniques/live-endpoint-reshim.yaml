# yaml-language-server: $schema=../schemas/technique.schema.json
version: 1
id: live-endpoint-reshim
when: The work's source of data still exists, but has moved, now insists on HTTPS, or has changed its format.
problem: >-
  A period client cannot follow the change. The gateway makes the modern request for it, and gives the
  answer back in the old shape.
drives: [the gateway, one live server]
needs: {network: true}
parameters:
  type: object
  required: [host, to]
  properties:
    host: {type: string, description: The name or address that the work calls.}
    path: {type: string, description: Only requests whose path starts with this.}
    to: {type: string, description: "The live address that takes the place of host and path."}
    request_headers: {type: object, description: Headers to set. An empty value removes one.}
    response_headers: {type: object, description: The same for the answer.}
    replace: {type: array, description: "Changes to the answer's text, each as {find, put} with a regular expression."}
    charset: {type: string, description: "What to convert text to, such as iso-8859-1."}
    speed: {type: string, description: "Bits a second, such as 56k."}
phase: prepare
steps:
  - {os: [linux, windows, macos], trust_gateway: {}}
routes:
  - host: "{{ host }}"
    path: "{{ path }}"
    speed: "{{ speed }}"
    live:
      to: "{{ to }}"
      request_headers: "{{ request_headers }}"
      response_headers: "{{ response_headers }}"
      replace: "{{ replace }}"
      charset: "{{ charset }}"
caveats:
  - The work depends on a live server again, which can change or go. It shows today's data, not its own time's.
  - Whatever the work sends to this address leaves the host.
symptoms:
  - {pattern: '^answered http .* 30[1278]$', in: network, means: "The answer was a redirect, which the work may not follow"}
  - {pattern: '^failed (http .* by live|tcp .*TLS handshake).*', in: network, means: The work and the server do not meet}
