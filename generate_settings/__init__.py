"""Writes the typed declarations, the schema and the manual's tables from the table of settings."""
