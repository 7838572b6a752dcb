"""The agent for Mac OS 9, on MacPython 2.3: no threads, no shell, MacRoman and paths with colons."""
