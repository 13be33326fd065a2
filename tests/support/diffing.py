"""Committing a game's art, and reading what `packrat diff` says of it."""

import json

from support.repository import git


def commit_all(folder):
    if not (folder / ".git").exists():
        git(folder, "init", "-qb", "main")
        with (folder / ".git/info/exclude").open("a") as file:
            file.write("build\n.doit.db*\n__pycache__\n*.jsonl\n")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "art", "--allow-empty")


def document(game, *words, **options):
    output = game.packrat("diff", "--json", *words, **options).output
    return json.JSONDecoder().raw_decode(output)[0]


def changes(game, *words, **options):
    """Each sprite's changes as words, followed by its former name. `a` is the usual atlas."""
    return {
        f"{c['atlas']}:{c['sprite']}".removeprefix("a:"): " ".join(
            [*c["change"], *filter(None, [c["was"]])]
        )
        for c in document(game, *words, **options)["changes"]
    }


def dabbed(pixels):
    painted = pixels.copy()
    painted[0, 0, 0] ^= 1
    return painted
