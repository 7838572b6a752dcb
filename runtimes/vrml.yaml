# yaml-language-server: $schema=../schemas/runtime.schema.json
version: 1
id: vrml
name: VRML
kind: 3D world
detect:
  - {structure: {property: [VRML V*, X3D V*]}, role: document}
  - {magic: "#VRML V", role: document}
  - extension: [.wrl, .wrz]
  - structure: {element: model/vrml}
analysis:
  look_for: "The version, Script nodes, and EXTERNPROTOs that belong to one maker's viewer."
environment:
  bases: [windows-xp, windows-98se, windows-2000]
  steps:
    - {do: "Install the viewer that it was made for, such as Cosmo Player or Cortona.", supply: vrml-viewer}
fidelity: Viewers differ in lighting, navigation and sound. Few read both VRML 1.0 and 2.0.
