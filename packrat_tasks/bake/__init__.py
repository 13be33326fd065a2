"""Baking an atlas. `pipeline.py` is the outline."""
