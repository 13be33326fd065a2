"""A game's git repository."""

import subprocess

from support.game import Game


def git(folder, *args):
    settings = ("user.name=t", "user.email=t@example.invalid", "protocol.file.allow=always")
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *map(str, args)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder):
    git(folder, "init", "-qb", "main")
    (folder / ".gitignore").write_text(".doit.db*\n__pycache__\n")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "art")


def clone(game, target, *options):
    git(target.parent, "clone", "-q", *options, game.root.as_uri(), target)
    return Game(target, (target / "packrat.toml").read_bytes())
