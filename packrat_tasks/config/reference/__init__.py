"""Writes what follows from the table of settings. No bake imports this package."""
