# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: html
name: HTML and JavaScript
kind: web pages
detect:
  - {structure: {format: HTML, element: [canvas, video, audio]}, role: document, bases: [windows-10, windows-7]}
  - {structure: {format: HTML}, role: document}
  - {extension: [.html, .htm], role: document}
  - structure: {format: JavaScript}
analysis:
  look_for:
    - The browser that it was made for. document.layers is Netscape 4; document.all and ActiveX are Internet Explorer.
    - Scripts that ran on the server, which the bundle may lack.
environment:
  bases: [windows-xp, windows-98se, windows-2000, windows-7, macos-9, macos-tiger, windows-10]
  steps:
    - Use a browser of the work's period, and allow its pop-up windows.
    - If it needs its own address, serve the folder with dead-host-archive-replay.
fidelity: Layout, fonts and timers depend on the browser. Pages that loaded slowly now appear at once.
