"""The YAML files that users write: from bytes to frozen models, with every problem named by its line."""
