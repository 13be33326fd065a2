"""Every parser reads or refuses damaged input properly. The mutations are the same on each run."""

import random
from importlib import import_module

import pytest

from fuzz import TARGETS
from packrat_tasks.model import limits

pytestmark = [pytest.mark.trial, pytest.mark.filterwarnings("error")]

RUNS = 3_000
EXTREMES = [
    b"\0",
    b"\xff",
    b"\xff\xff\xff\x7f",
    b"\xff" * 4,
    b"-1",
    b"9" * 20,
    b"null",
    b'"',
    b"\n",
]


def mutated(data, others, chance):
    for _ in range(chance.choice([1, 1, 2, 5])):
        at, length = chance.randint(0, len(data)), chance.choice([1, 1, 2, 4, 16, 200])
        other, extreme = chance.choice(others), chance.choice(EXTREMES)
        start = chance.randint(0, len(other))
        new, replaced = chance.choice(
            [
                (chance.randbytes(1), 1),
                (extreme, len(extreme)),
                (extreme, chance.randint(0, 2)),
                (b"", length),
                (other[start : start + length], chance.choice([0, length])),
            ]
        )
        data = data[:at] + new + data[at + replaced :]
    return data[: chance.randint(0, len(data))] if chance.random() < 0.05 else data


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_refused(name, monkeypatch):
    target, chance = import_module(f"fuzz.{name}"), random.Random(name)
    for limit, value in getattr(target, "LIMITS", {}).items():
        monkeypatch.setattr(limits, limit, value)
    seeds = list(target.seeds())
    for data in [*seeds, *(mutated(chance.choice(seeds), seeds, chance) for _ in range(RUNS))]:
        target.check(data)
