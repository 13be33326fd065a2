"""The index of rules finds exactly what trying each rule on each name would find."""

import random

import pytest

from packrat_tasks.base.globs import matcher
from packrat_tasks.base.names import composed
from packrat_tasks.sources.rules.matching import Matcher

TEXT = ["a", "b", "ab", "ba", "1", "/", "/", ".", "[", "]", "!", "\n", "\u00e9", "e\u0301"]
WILDCARDS = ["*", "*", "**", "***", "**/", "/**/", "?", "[ab]", "[!a]", "[a-c]", "[]a]", "[*]"]


def text_of(pick: random.Random, parts: list[str], most: int) -> str:
    return "".join(pick.choices(parts, k=pick.randint(0, most)))


@pytest.mark.parametrize("seed", range(20))
def test_rules_match_what_their_globs_match(seed: int) -> None:
    pick = random.Random(seed)
    rules = [
        tuple(text_of(pick, TEXT + WILDCARDS, 5) for _ in range(pick.randint(0, 2)))
        for _ in range(pick.choice([3, 30, 200]))
    ]
    rules += [(f"*{text_of(pick, TEXT, 2)}*",) for _ in rules]
    own_text = [glob for rule in rules[:20] for glob in rule]
    names = [composed(name) for name in own_text + [text_of(pick, TEXT, 6) for _ in range(200)]]
    plain = [matcher(rule) for rule in rules]
    due = [{number for number, glob in enumerate(plain) if glob.match(name)} for name in names]

    indexed = Matcher(rules)

    assert any(due)
    assert indexed.unmatched(range(len(rules)), names) == set(range(len(rules))).difference(*due)
    assert [indexed.matching(name) for name in names] == due
