"""The command line that the benchmarks share."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks.process import BenchmarkError


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str | None) -> None:
        super().__init__(
            prog=f"python -m benchmarks.{name}",
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )

    def add_folder(self) -> None:
        self.add_argument("folder", type=_folder, metavar="FOLDER")

    def add_folders(self) -> None:
        self.add_argument("folders", nargs="+", type=_folder, metavar="FOLDER")

    def add_count(self, option: str, default: int, meaning: str) -> None:
        told = f"{meaning} (default {default})"
        self.add_argument(option, type=_positive, default=default, metavar="N", help=told)

    def add_runs(self) -> None:
        self.add_count("--runs", 3, "best of N")

    def add_flag(self, option: str, meaning: str) -> None:
        self.add_argument(option, action="store_true", help=meaning)


def run(main: Callable[[], None]) -> None:
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"error: {error}")


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).resolve()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, at least 1")
    return int(text)
