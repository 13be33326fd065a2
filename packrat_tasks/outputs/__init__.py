"""The output folder and the layout locks: what may be written there, and how."""
