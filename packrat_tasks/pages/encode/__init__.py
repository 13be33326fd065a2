"""The image types that pages are written in."""
