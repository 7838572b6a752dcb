# yaml-language-server: $schema=../schemas/technique.schema.json
version: 1
id: legacy-file-delivery
when: The work expects a file at a fixed place, such as a font, a preference file or a media folder.
problem: >-
  Old guests have no file sharing, USB or network to receive files by, but all of them read a CD.
  The files ride the data-link CD, and are copied into place with their names and dates.
drives: [the data-link CD]
needs: {capabilities: [mount_cd, copy, stat]}
parameters:
  type: object
  required: [file, to]
  properties:
    file: {type: string, format: path, description: "A file or a folder, from the manifest's folder."}
    to: {type: string, minLength: 1, description: "Its path in the guest. End it with a slash to keep a file's name."}
phase: prepare
steps:
  - copy: {file: "{{ file }}", to: "{{ to }}"}
  - assert: {file: "{{ to }}"}
caveats:
  - Owners, access lists and resource forks do not travel. Dates are kept to the second.
symptoms:
  - pattern: "(FileNotFoundError|IOError): .*No such file or directory: '[^']+'"
    means: The work looks for a file that is not in the guest
  - pattern: "(cannot|can't|could not|couldn't|unable to) (open|find|locate) (?!shared object|display).{1,80}|(file|path) not found"
    means: The work looks for a file that is not in the guest
