"""The agent that runs inside a guest.

The modules in this folder are portable, and written in the Python 2.3 dialect: no decorators,
conditional expressions, generator expressions, `with`, `except ... as` or byte literals. Each
OS family adds a package, which may use whatever its own interpreter has.
"""
