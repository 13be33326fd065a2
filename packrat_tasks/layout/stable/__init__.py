"""Changing an earlier layout as little as possible."""
