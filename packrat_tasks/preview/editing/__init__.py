"""What `--edit` adds to the preview: saving pivots and nine-slices as `sprite` rules.

`routes` answers the editor in `page/`, and `editor` saves and undoes. `sprites` says what a config
gives, `targets` how to name them, and `rules` what to write. None of it is loaded or served
without the flag.
"""
