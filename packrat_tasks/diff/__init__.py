"""Which sprites differ between two git revisions, worked out from their art and their configs."""
