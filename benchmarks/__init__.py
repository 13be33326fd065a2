"""Measurements of Packrat. Run each from the top of the repository with `python -m`."""
