"""The web as it was, from archive files, plain folders and a Wayback-style service. Start at `replay`."""
