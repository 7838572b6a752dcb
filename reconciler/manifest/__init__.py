"""An artwork's manifest: its models, and loading it against the catalogs."""
