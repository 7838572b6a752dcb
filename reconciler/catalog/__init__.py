"""The catalogs of goldens, techniques and tools: their models, and where their entries are found."""
