# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: node
name: Node.js
kind: Node.js program
detect:
  - {structure: {property: interpreter node}, role: program}
  - structure: {format: JavaScript, module: [fs, net, http, child_process, electron, "node:*"]}
vendored:
  - folder: node_modules
  - folder: bower_components
analysis:
  look_for: The engine and the start script in package.json, and modules with native code.
environment:
  bases: [linux-desktop, windows-10]
  steps:
    - {do: Install the Node.js version that its native modules were built for., supply: node}
fidelity: Modules that are fetched again may not be those that the work was made with.
