"""The frozen records that pass between the steps of a bake.

Lengths are pixels and times are milliseconds. Coordinates count from the top left, with y down.
Paths use `/` on every system.
"""
