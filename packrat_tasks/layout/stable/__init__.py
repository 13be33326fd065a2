"""Stable layouts: updates an earlier layout, moving as little as possible."""
