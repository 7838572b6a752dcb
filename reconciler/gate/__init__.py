"""Judging a guest: look, object, and pass only what has stayed right. The gate never acts on the guest."""
