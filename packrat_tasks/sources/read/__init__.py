"""The read step: decoding, cutting, scaling and trimming each source."""
