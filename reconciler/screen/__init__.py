"""What a picture of a screen shows: its pixels and its text."""
