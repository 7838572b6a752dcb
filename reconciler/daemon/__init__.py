"""The watcher: a front end that never ends. It decides when an artwork is visited, and the workbench what is done."""
