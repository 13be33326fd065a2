"""Finding art, reading it, and naming its frames."""
