"""The HTTP API, the page and the live screen."""
