"""A fuzz target for each parser: a module with `seeds()`, `check(data)` and perhaps `LIMITS`.

`check` returns if the input was read or refused properly, and raises otherwise. `LIMITS` lowers
some of `packrat_tasks.model.limits`, so that a slow or greedy run has found a way around them.
`test_fuzz.py` runs a fixed set of mutations through every target; `__main__.py` runs a search.
"""

import pkgutil

TARGETS = [m.name for m in pkgutil.iter_modules(__path__) if not m.name.startswith(("_", "test_"))]
