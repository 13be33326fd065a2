"""The `sprite` rules, and the settings that they give each source."""
