"""The workbench's operations as tools, for the user's own model."""
