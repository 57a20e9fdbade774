"""The benchmark of a large shop."""
