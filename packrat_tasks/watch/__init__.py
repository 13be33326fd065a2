"""`packrat watch`.

`observer` receives file events and `debounce` groups them. `loop` passes them to `session`, which
decides whether to run doit (`runner`) and collects the `results`. `git`, `other_runs`, `standby`
and `guard` keep the watcher out of the way of other programs.
"""
