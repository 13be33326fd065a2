"""Setting a project up. All that can be refused is found out before the first file is written."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from packrat_tasks.cli.files import read_start, replacing
from packrat_tasks.cli.init import engines
from packrat_tasks.cli.init.dodo import DODO, Dodo, with_atlas_tasks
from packrat_tasks.cli.init.draft import CONFIG, draft
from packrat_tasks.cli.init.engines import Engine
from packrat_tasks.cli.init.loading import Example, filled
from packrat_tasks.cli.init.survey import MOST_ENTRIES, Survey
from packrat_tasks.cli.init.trial import try_out
from packrat_tasks.config import load_file
from packrat_tasks.config.formats import read_formats
from packrat_tasks.config.tables import TableReader
from packrat_tasks.console import say, warn
from packrat_tasks.errors import PackratError, Problem
from packrat_tasks.model import Job, Recipe
from packrat_tasks.plan import make_plan
from packrat_tasks.store.manifest import MANIFEST

_SCHEMA = "packrat.schema.json"
_SCHEMA_LINE = f"#:schema ./{_SCHEMA}"


def set_up(engine_name: str | None, *, schema: bool) -> None:
    root = os.getcwd()
    engine = engines.named(engine_name, root) if engine_name else _detected(root)
    home = engines.home_of(engine, root)
    with _naming(DODO):
        old = Path(DODO).read_bytes() if os.path.lexists(DODO) else b""
    dodo = with_atlas_tasks(old)

    example, output = None, ""
    if not dodo.reads_default_config:
        say(f"{DODO} has a config of its own, so this project needs no {CONFIG}.")
    elif os.path.lexists(CONFIG):
        example, output = _keep_config(root, engine)
    else:
        output = engines.free_output(root, home)
        example = _write_config(root, engine, output, f"{_SCHEMA_LINE}\n" * schema)
    if schema:
        _write(_SCHEMA, (files("packrat_tasks") / _SCHEMA).read_bytes())
        say(f"Wrote {_SCHEMA}, for a config whose first line is `{_SCHEMA_LINE}`.")
    if dodo.data != old:
        _write(DODO, dodo.data)
        say(f"Added the task `{dodo.task}` to {DODO}." if old else f"Wrote {DODO}.")

    if os.path.lexists(".git") and b".doit.db" not in read_start(".gitignore"):
        say("Add `.doit.db*` to .gitignore, and the output folder unless you will commit it.")
    _tell_what_to_run(dodo)
    if example:
        _tell_how_to_load(engine, example, output, home)


def _detected(root: str) -> Engine:
    engine, file = engines.detected(root) or (engines.ANY, None)
    if file:
        say(f"{file} shows that this is a project for {engine.title}.")
    return engine


def _write_config(root: str, engine: Engine, output: str, heading: str) -> Example | None:
    survey = Survey(root, output)
    if not survey.complete:
        cause = f"only the {MOST_ENTRIES:,} files and folders nearest the top were searched"
        warn([Problem(CONFIG, cause, "Add any art that lies deeper to `sources`")])
    if not (troves := survey.troves()):
        cause = "there is no art here, outside build outputs, docs, libraries and packed atlases"
        mend = "Put images or Aseprite files in a folder named `art`, and run this again"
        raise PackratError([Problem(os.path.basename(root) or root, cause, mend)])

    made = draft(root, troves, output, engine)
    if os.path.lexists(CONFIG):
        raise PackratError([Problem(CONFIG, "appeared while the art was tried", "Run this again")])
    _write(CONFIG, (heading + made.text).encode())
    say(f"Wrote {CONFIG}:")
    for name, trove in made.troves.items():
        count, where = len(trove.art), trove.folder or "this folder"
        left_out = f"; `exclude` leaves out {len(trove.left_out):,} more" * bool(trove.left_out)
        say(f"  atlas `{name}`: {count:,} file{'s' * (count != 1)} in {where}{left_out}")
    warn(made.problems)
    return made.example


def _keep_config(root: str, engine: Engine) -> tuple[Example | None, str]:
    """An example from the first atlas that the engine can load, and the output folder."""
    plan = make_plan(*load_file(CONFIG, root))
    say(f"Kept {CONFIG} as it is.")
    output = plan.workspace.shown(plan.workspace.output)
    suited = [recipe for recipe in plan.atlases if _suits(recipe, engine)]
    variants = (variant for recipe in suited for variant in recipe.variants)
    if recipe := next(filter(_has_plain_names, variants), None):
        return try_out(Job(plan.workspace, recipe))[0], output
    if suited:
        listing = f"{output}/{suited[0].name}{MANIFEST}"
        say(f"Its files are named by scale, image type or content: {listing} lists them.")
    elif engine is not engines.ANY:
        say(f"For {engine.title}, give an atlas:")
        _show(engine.settings_for(len(plan.atlases)))
    return None, output


def _suits(recipe: Recipe, engine: Engine) -> bool:
    """Whether an atlas has the very formats that the engine's lines load."""

    def has(settings: str) -> bool:
        wanted = read_formats(TableReader(CONFIG), "", tomllib.loads(settings)["formats"])
        return all(choice in recipe.settings.formats for choice in wanted)

    return any(map(has, filter(None, (engine.settings, engine.settings_for_several))))


def _has_plain_names(variant: Recipe) -> bool:
    """Whether its descriptors are called what the lines call them."""
    return not (variant.mark or variant.settings.image[1:] or variant.settings.hashed_names)


def _tell_what_to_run(dodo: Dodo) -> None:
    """Among the user's own tasks, plain `doit` may do too much, or not bake at all."""
    chosen = any(b"default_tasks" in read_start(f) for f in (DODO, "doit.cfg", "pyproject.toml"))
    task = f" {dodo.task}" if chosen or dodo != with_atlas_tasks(b"") else ""
    say("")
    say(f"Run `doit{task}` to bake, or `packrat watch{task}` to bake on every save.")
    if chosen:
        say(f'Plain `doit` bakes only if "{dodo.task}" is among your `default_tasks`.')


def _tell_how_to_load(engine: Engine, example: Example, output: str, home: str | None) -> None:
    address = output.removeprefix(f"{home}/") if home else output
    choices = (filled(lines, example, output, address) for lines in engine.lines)
    if lines := next(filter(None, choices), None):
        say(f"Then, in {engine.title}:")
        _show(lines)
        return
    say(f"Then {output}/{example.page}.json, in TexturePacker's JSON Array format,")
    say(f"says where `{example.frame}` lies on its page.")
    if engine is engines.ANY:
        say("For an engine's own format, run `packrat init --engine NAME`.")


def _show(lines: str) -> None:
    for line in ["", *lines.splitlines()]:
        say(f"    {line}".rstrip())


def _write(path: str, data: bytes) -> None:
    with _naming(path), replacing(path) as file:
        with suppress(FileNotFoundError):
            open(path, "r+b").close()  # Replacing it would not heed that it is read-only.
        file.write(data)


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot be read or written ({error.strerror})"
        raise PackratError([Problem(path, cause, "Mend that, and run this again")]) from None
