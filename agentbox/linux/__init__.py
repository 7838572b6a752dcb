"""The agent for Linux guests with Python 3."""
