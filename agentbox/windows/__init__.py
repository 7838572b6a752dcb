"""The agent for Windows, through ctypes: `nt` is the build for 2000 and later, `win98` the one for 98."""
