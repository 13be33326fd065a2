"""Fuzzes one parser with atheris, guided by coverage.

    pip install atheris
    cd tests && python -m fuzz TARGET FOLDER [-max_total_time=SECONDS] [other libFuzzer options]

FOLDER keeps the inputs between rounds, and any findings: a slow or greedy run, a warning, or an
error from the target's `check`.
"""

import sys
import warnings
from importlib import import_module
from pathlib import Path

import atheris

CAPS = ["-max_total_time=180", "-max_len=4096", "-timeout=5", "-rss_limit_mb=700"]

program, name, folder, *options = sys.argv
with atheris.instrument_imports(include=["packrat_tasks"]):
    target = import_module(f"fuzz.{name}")
    vars(import_module("packrat_tasks.model.limits")).update(getattr(target, "LIMITS", {}))
Path(folder).mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(target.seeds()):
    Path(folder, f"seed-{number}").write_bytes(seed)
warnings.simplefilter("error")
atheris.Setup([program, folder, f"-artifact_prefix={folder}/", *CAPS, *options], target.check)
atheris.Fuzz()
