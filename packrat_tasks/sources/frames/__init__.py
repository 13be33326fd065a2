"""The name step: from what the sources hold to named frames and animations."""
