"""Users' own formats: templates and plugins."""
