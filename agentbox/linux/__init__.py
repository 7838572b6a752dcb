"""The agent for Linux guests, on Python 2.6 and later."""
