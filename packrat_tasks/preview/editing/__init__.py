"""What `--edit` adds to the preview: saving pivots and nine-slices as `sprite` rules.

`routes` answers the editor in `page/`, and `editor` saves and undoes. `sprites` says what a config
gives, and `rules` what to write in it. None of it is loaded or served without the flag.
"""
