"""The code that the `python` format copies into each module. Packrat itself never imports it.

The files are joined into one namespace, without their docstrings and their imports of each other.
They may import only the standard library and their engine.
"""
