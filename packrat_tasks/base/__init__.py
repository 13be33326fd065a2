"""Small tools that know nothing of atlases."""
