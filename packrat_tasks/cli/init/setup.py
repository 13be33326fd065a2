"""Setting a project up. All that can be refused is found out before the first file is written."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from packrat_tasks.bake.plan import make_plan
from packrat_tasks.base.console import say, warn
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.cli.files import read_start, replacing
from packrat_tasks.cli.init import engines
from packrat_tasks.cli.init.database import BACKEND, USUAL_FILE
from packrat_tasks.cli.init.dodo import DODO, Dodo, backend_of, with_atlas_tasks, with_safe_database
from packrat_tasks.cli.init.draft import CONFIG, Drafted, draft
from packrat_tasks.cli.init.dry_run import Trial, try_out
from packrat_tasks.cli.init.engines import Engine
from packrat_tasks.cli.init.find_art import Survey
from packrat_tasks.cli.init.loading import Example, filled
from packrat_tasks.cli.init.omissions import doubts_summary, summary
from packrat_tasks.config import load_file
from packrat_tasks.config.formats import read_formats
from packrat_tasks.config.tables import TableReader
from packrat_tasks.model.settings import FormatChoice, Job, Recipe
from packrat_tasks.outputs.manifest import MANIFEST

_SCHEMA = "packrat.schema.json"
_SCHEMA_LINE = f"#:schema ./{_SCHEMA}"


def set_up(engine_name: str | None, *, schema: bool) -> None:
    root = os.getcwd()
    engine = engines.named(engine_name, root) if engine_name else _detected(root)
    home = engines.home_of(engine, root)
    with _naming(DODO):
        old = Path(DODO).read_bytes() if os.path.lexists(DODO) else b""
    dodo = with_atlas_tasks(old)

    example, output, is_new = None, "", dodo.data != old
    if not dodo.reads_default_config:
        say(f"{DODO} has a config of its own, so this project needs no {CONFIG}.")
    elif os.path.lexists(CONFIG):
        example, output = _keep_config(root, engine)
    else:
        output, is_new = engines.free_output(root, home), True
        example = _write_config(root, engine, output, f"{_SCHEMA_LINE}\n" * schema)
    if schema:
        _write(_SCHEMA, (files("packrat_tasks") / _SCHEMA).read_bytes())
        say(f"Wrote {_SCHEMA}, for a config whose first line is `{_SCHEMA_LINE}`.")
    _write_dodo(old, dodo, is_new=is_new)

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
    survey = Survey(root)
    if not survey.troves():
        _tell_what_is_left_out(survey, "")
        cause = "there is no art here" + ", apart from what is left out" * bool(survey.left_out)
        fix = "Put images or Aseprite files in a folder named `art`, and run this again"
        if survey.left_out:
            fix = f"Put your art in a folder named `art`, or list it in a {CONFIG} of your own"
        raise PackratError([Problem(os.path.basename(root) or root, cause, fix)])

    text, atlases = draft(root, survey, output, engine)
    trials = [try_out(atlas.job) for atlas in atlases]
    if os.path.lexists(CONFIG):
        raise PackratError([Problem(CONFIG, "appeared while the art was tried", "Run this again")])
    _write(CONFIG, (heading + text).encode())
    say(f"Wrote {CONFIG}:")
    for atlas, trial in zip(atlases, trials, strict=True):
        _tell_of_atlas(atlas, trial)
    _tell_what_is_left_out(survey, f", which {CONFIG} lists")
    if survey.doubts:
        say("Taken for art, so `exclude` any that is not:")
        for line in doubts_summary(survey.doubts):
            say(line)
    if problems := [problem for trial in trials for problem in trial.problems]:
        say("These stay in, and stop the bake until you mend or `exclude` them:")
        warn(problems)
    return next((trial.example for trial in trials if trial.example), None)


def _tell_of_atlas(atlas: Drafted, trial: Trial) -> None:
    recipe, count, where = atlas.job.recipe, len(atlas.trove.art), atlas.trove.folder
    say(f"  atlas `{recipe.name}`: {count:,} file{'s' * (count != 1)} in {where or 'this folder'}")
    if atlas.largest:
        width, height = recipe.settings.max_size
        say(f"    `max_size` is raised to {width}x{height}, for {atlas.largest}")
    if not trial.is_whole:
        say("    It is too large to try here, so the first bake will name any bad file")


def _tell_what_is_left_out(survey: Survey, rest: str) -> None:
    if survey.left_out:
        say("Left out:")
        for line in summary(survey.left_out, rest):
            say(line)


def _write_dodo(old: bytes, dodo: Dodo, *, is_new: bool) -> None:
    """The `dodo.py` of a project that was set up already stays as it is."""
    data = with_safe_database(dodo.data) if is_new else old
    if data != old:
        _write(DODO, data)
    if dodo.data != old:
        say(f"Added the task `{dodo.task}` to {DODO}." if old else f"Wrote {DODO}.")
    if old and data != dodo.data:
        say(f"{DODO} gives doit a new database, which runs that overlap cannot spoil.")
        if any(name.startswith(USUAL_FILE) for name in os.listdir()):
            say("Your own tasks will run once more for that. The old database is left as it is.")
    elif (backend := backend_of(data)) in (None, "dbm", "json"):
        say(f"Runs that overlap can spoil doit's `{backend or 'dbm'}` database, which is kept.")
        say(f'To prevent that, give doit the `backend` "{BACKEND}" and a new `dep_file`.')


def _keep_config(root: str, engine: Engine) -> tuple[Example | None, str]:
    """An example from the first atlas that the engine can load, and the output folder."""
    plan = make_plan(*load_file(CONFIG, root))
    say(f"Kept {CONFIG} as it is.")
    output = plan.workspace.shown(plan.workspace.output)
    suited = [recipe for recipe in plan.atlases if _suits(recipe, engine)]
    variants = (variant for recipe in suited for variant in recipe.variants)
    if recipe := next(filter(_has_plain_names, variants), None):
        return try_out(Job(plan.workspace, recipe)).example, output
    if suited:
        listing = f"{output}/{suited[0].name}{MANIFEST}"
        say(f"Its files are named by scale, image type or content: {listing} lists them.")
    elif engine is not engines.ANY:
        say(f"For {engine.title}, give an atlas:")
        _show(engine.settings_for(len(plan.atlases)))
    return None, output


def _suits(recipe: Recipe, engine: Engine) -> bool:
    """Whether an atlas has the very files that the engine's lines load, however it grows."""

    def files_of(choice: FormatChoice) -> FormatChoice:
        return choice._replace(
            options=choice.options | {"animations_prefix": "", "span_pages": True}
        )

    def has(settings: str) -> bool:
        table = tomllib.loads(settings)
        wanted = map(files_of, read_formats(TableReader(CONFIG), "", table["formats"]))
        if table.get("number_pages") and not recipe.settings.number_pages:
            return False
        return all(choice in map(files_of, recipe.settings.formats) for choice in wanted)

    return any(map(has, filter(None, (engine.settings, engine.settings_for_several))))


def _has_plain_names(variant: Recipe) -> bool:
    """Whether its descriptors are called what the lines call them."""
    return not (variant.mark or variant.settings.image[1:] or variant.settings.hashed_names)


def _tell_what_to_run(dodo: Dodo) -> None:
    """Among the user's own tasks, plain `doit` may do too much, or not bake at all."""
    chosen = any(b"default_tasks" in read_start(f) for f in (DODO, "doit.cfg", "pyproject.toml"))
    plain = with_atlas_tasks(b"").data
    task = f" {dodo.task}" if chosen or dodo.data not in (plain, with_safe_database(plain)) else ""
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
    if engine.lines:
        say(f"{engine.title} plays only animations, and none was found to show.")
        return
    stem = f"{output}/{example.atlas}"
    say(f"Then {stem}_1.json, in TexturePacker's JSON Array format, says where sprites")
    say(
        f"such as `{example.frame}` lie. Each further page has a file too: {stem}_2.json and so on."
    )
    say("For an engine's own format, run `packrat init --engine NAME`.")


def _show(lines: str) -> None:
    for line in ["", *lines.splitlines()]:
        say(f"    {line}".rstrip())


def _write(path: str, data: bytes) -> None:
    with _naming(path), replacing(path) as file:
        with suppress(FileNotFoundError):
            open(path, "r+b").close()  # Replacing it would not heed that it is read-only.
        file.write(data)
        file.flush()
        os.fsync(file.fileno())  # Or a power cut could leave it empty, and nothing makes it again.


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot be read or written ({error.strerror})"
        raise PackratError([Problem(path, cause, "Mend that, and run this again")]) from None
