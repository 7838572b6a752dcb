"""The agent for Mac OS X, on the Python that comes with it: 2.3 in Tiger, 2.6 in Snow Leopard."""
