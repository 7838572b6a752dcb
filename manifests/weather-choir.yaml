# yaml-language-server: $schema=../schemas/manifest.schema.json
version: 1
name: weather-choir
about: {title: Weather Choir, year: 2026}
base: linux-desktop
artwork:
  source: ../examples/weather-choir/original
  entry: choir.py
gate:
  process: choir.py
  screen: {moving: true, shows: [Karlsruhe]}
  network: {reached: [weather.example.net, "203.0.113.7:7000"], no_misses: true}
plugins: [../examples/weather-choir/chat-shim]
techniques:
  - use: supply-the-missing-runtime
    with: {helper: tk-runtime}
  - use: dead-host-archive-replay
    with: {host: weather.example.net, archive: ../examples/weather-choir/weather-site}
  - use: raw-socket-transparent-intercept
    with: {host: 203.0.113.7, port: 7000, same_as: chat.example.net}
