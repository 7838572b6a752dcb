# yaml-language-server: $schema=../schemas/technique.schema.json
version: 1
id: dead-host-archive-replay
when: The work fetches pages or data from a web server that is gone, and what was captured at the time will do.
problem: >-
  The host no longer answers, or now belongs to someone else. The gateway answers in its place, with the
  capture that is nearest to a date.
drives: [the gateway, web archives, the guest's proxy setting]
needs: {network: true}
parameters:
  type: object
  required: [host]
  properties:
    host: {type: string, description: "Its name or address; *.name for all names under one; * for all hosts."}
    archive: {type: [string, array], format: path, description: "WARC, ARC or WACZ files, or folders."}
    wayback: {type: string, description: A Wayback-style service to ask for the rest. What it gives is kept.}
    date: {type: string, description: "Left out: the newest capture."}
    speed: {type: string, description: "Bits a second, such as 56k, to pace the answers as a modem would."}
    proxy: {type: boolean, default: true, description: Point the guest's proxy setting at the gateway.}
phase: prepare
steps:
  - when: proxy
    os: linux
    write:
      path: /etc/environment
      append: true
      text: |
        http_proxy=http://10.0.2.2:3128/
        https_proxy=http://10.0.2.2:3128/
        no_proxy=localhost,127.0.0.1
  - when: proxy
    os: windows
    registry:
      key: &settings HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings
      name: ProxyServer
      value: 10.0.2.2:3128
  - {when: proxy, os: windows, registry: {key: *settings, name: ProxyEnable, value: 1, type: dword}}
  - {os: [linux, windows, macos], trust_gateway: {}}
routes:
  - host: "{{ host }}"
    speed: "{{ speed }}"
    archive: {files: "{{ archive }}", date: "{{ date }}", wayback: "{{ wayback }}"}
caveats:
  - A capture is one moment. What the server made afresh for each visitor or each day is now always the same.
  - Captures from different days may be served side by side, in a mix that no visitor ever saw.
symptoms:
  - {pattern: '^missed http .*', in: network, means: The work asked a web server that nothing answers for}
