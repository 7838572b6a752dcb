"""The agent that runs inside a guest.

All of it is written in the Python 2.3 dialect, and runs on every Python since: no decorators,
conditional expressions, generator expressions, `with`, `except ... as` or byte literals. The modules
in this folder are portable. Each OS family adds a package, which may import what its own interpreter has.
"""
