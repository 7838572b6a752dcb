"""The operations that every front end offers, written once. Each takes a `Session` and returns values."""
