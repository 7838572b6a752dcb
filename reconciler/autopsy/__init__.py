"""Finding out what a work is and what it needs, without ever running it."""
