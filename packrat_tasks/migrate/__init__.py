"""Moving over from another tool: reading its projects, and proving that the game sees no change."""
