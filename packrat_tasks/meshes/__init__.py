"""Meshes: a mask of visible pixels in, triangles out.

All arithmetic is in whole numbers, so every machine gives the same mesh. NumPy is not used: its
threads would stop this step, and the layout search after it, from forking.
"""
