"""Draws the sample sprites. Run it with ``python -m sample_assets.draw [FOLDER]``."""
