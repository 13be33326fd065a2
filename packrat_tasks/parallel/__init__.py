"""Spreading work over threads and helper processes."""
