"""Making images and helpers from recipes, and keeping them by hash."""
