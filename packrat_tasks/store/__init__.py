"""What Packrat keeps on disk: the cache of steps, and the output folder."""
