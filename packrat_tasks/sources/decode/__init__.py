"""From a file's bytes to its frames at full size. `types` lists the decoders."""
