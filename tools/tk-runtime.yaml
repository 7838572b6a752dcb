# yaml-language-server: $schema=../schemas/tool.schema.json
version: 1
id: tk-runtime
runtime:
  name: tk
  version: "8.6"
  provides: [tkinter, _tkinter, turtle, tcl, tclsh, wish, libtk8.6.so, libtcl8.6.so]
os: linux
licence: {name: Tcl/Tk and Python licences, redistributable: true}
source: Debian 12's packages, which suit the golden linux-desktop.
recipe:
  suite: bookworm
  packages: [blt, libtcl8.6, libtk8.6, libxss1, python3-tk, tcl, tcl8.6, tk, tk8.6, tk8.6-blt2.5, tzdata]
install:
  - run: [tar, --extract, --file, "{{ file }}", --directory, "{{ folder }}"]
  - run:
      argv: [dpkg, --install, --skip-same-version, --force-unsafe-io, --recursive, "{{ folder }}"]
      env: {DEBIAN_FRONTEND: noninteractive}
