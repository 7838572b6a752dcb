"""Keeps born-digital artworks running. `docs/architecture.md` is the map of this package."""
