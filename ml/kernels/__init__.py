"""Compiled loops. They take time by what they read, and not by the size of the catalog."""
