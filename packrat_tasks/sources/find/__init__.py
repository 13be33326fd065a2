"""Which files are the art of an atlas."""
