"""Sprites and placements in, image bytes out."""
