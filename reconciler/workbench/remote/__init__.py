"""The workbench for callers that are not at a shell on this host: the page, the API and agents.

They name artworks and never arbitrary paths. `table.py` lists what they can do.
"""
