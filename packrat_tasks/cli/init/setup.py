"""The steps of `packrat init`. Everything is checked before the first file is written."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from packrat_tasks.bake.plan import Plan, make_plan
from packrat_tasks.base.console import say, warn
from packrat_tasks.base.errors import PackratError, Problem
from packrat_tasks.base.replacing import save
from packrat_tasks.cli.files import read_start
from packrat_tasks.cli.init import engines, gitignore, vite
from packrat_tasks.cli.init.command import has_own_doit
from packrat_tasks.cli.init.database import BACKEND, DEFAULT_FILE
from packrat_tasks.cli.init.dodo import DODO, Dodo, backend_of, with_atlas_tasks, with_safe_database
from packrat_tasks.cli.init.draft import CONFIG, DraftAtlas, draft
from packrat_tasks.cli.init.dry_run import Trial, try_out
from packrat_tasks.cli.init.engines import Engine
from packrat_tasks.cli.init.find_art import ArtSearch
from packrat_tasks.cli.init.loading import Example, filled
from packrat_tasks.cli.init.omissions import doubts_summary, summary
from packrat_tasks.cli.init.other_tools import import_commands
from packrat_tasks.config import load_file
from packrat_tasks.config.formats import read_formats
from packrat_tasks.config.tables import TableReader
from packrat_tasks.exporters import output_paths
from packrat_tasks.model.settings import FormatChoice, Job, Recipe, Settings
from packrat_tasks.outputs.manifest import MANIFEST

_SCHEMA = "packrat.schema.json"
_SCHEMA_LINE = f"#:schema ./{_SCHEMA}"
_RUN_AGAIN = "Run `packrat init` again"


def set_up(engine_name: str | None, *, schema: bool) -> None:
    root = os.getcwd()
    engine = engines.named(engine_name, root) if engine_name else _detect_engine(root)
    has_vite = vite.uses_vite(root)
    plain_engine, engine = engine, engines.for_vite(engine) if has_vite else engine
    asset_root = engines.asset_root_of(engine, root)
    with _file_errors(DODO):
        old = Path(DODO).read_bytes() if os.path.lexists(DODO) else b""
    dodo = with_atlas_tasks(old)

    example, output, is_new = None, "", dodo.data != old
    new_output = None  # What lay in the output folder before may be committed.
    imports: list[tuple[str, str]] = []
    if not dodo.reads_default_config:
        say(f"{DODO} already uses another config, so {CONFIG} is not needed.")
    elif os.path.lexists(CONFIG):
        plan = make_plan(*load_file(CONFIG, root))
        engine = engine if engine.top and plan.workspace.bundles else plain_engine
        example, output = _keep_config(plan, engine)
    else:
        search = ArtSearch(root)
        imports = list(import_commands(root, search.files))
        if not search.art_folders():
            _suggest(imports, "import it")
        output, is_new = engines.free_output(engine, root, asset_root), True
        example = _write_config(root, search, engine, output, f"{_SCHEMA_LINE}\n" * schema)
        new_output = None if os.path.isdir(output) and os.listdir(output) else output
    if schema:
        _write(_SCHEMA, (files("packrat_tasks") / _SCHEMA).read_bytes())
        say(f"Wrote {_SCHEMA}. Editors use it if the config's first line is `{_SCHEMA_LINE}`.")
    write_dodo(old, dodo, is_new=is_new)

    if gitignore.uses_git(root):
        write_gitignore(new_output)
    if has_vite:
        _offer_plugin(root, dodo)
    _print_commands(dodo)
    if example:
        _print_sample_code(engine, example, output, asset_root)
    _suggest(imports, f"delete {CONFIG} and import it")


def _detect_engine(root: str) -> Engine:
    engine, file = engines.detected(root) or (engines.ANY, None)
    if file:
        say(f"Detected {engine.title} from {file}.")
    return engine


def _suggest(imports: list[tuple[str, str]], action: str) -> None:
    """A config from init bakes the same art under names that the game does not load."""
    for tool, command in imports:
        say("")
        say(f"This project uses {tool}. To keep its names and settings, {action}:")
        _print_indented(command)


def _write_config(
    root: str, search: ArtSearch, engine: Engine, output: str, heading: str
) -> Example | None:
    if not search.art_folders():
        _print_left_out(search, "")
        cause = "no art was found"
        fix = "Put images or Aseprite files in a folder named `art`, then run `packrat init` again"
        if search.left_out:
            cause = "no art was found, apart from the files listed above"
            fix = f"Move your art to a folder named `art`, or write {CONFIG} yourself"
        raise PackratError([Problem(os.path.basename(root) or root, cause, fix)])

    bake = "doit" if has_own_doit() else "packrat bake"
    text, atlases = draft(root, search, output, engine, bake)
    trials = [try_out(atlas.job) for atlas in atlases]
    if engine.title == engines.ANY.title and any(t.example and t.example.animation for t in trials):
        engine = engine._replace(settings=engines.ANY_ANIMATED.settings)
        text, atlases = draft(root, search, output, engine, bake)
    if os.path.lexists(CONFIG):
        raise PackratError([Problem(CONFIG, "appeared while init was running", _RUN_AGAIN)])
    _write(CONFIG, (heading + text).encode())
    say(f"Wrote {CONFIG}:")
    for atlas, trial in zip(atlases, trials, strict=True):
        _print_atlas(atlas, trial)
    _print_left_out(search, f", listed in {CONFIG}")
    if search.doubts:
        say("These will be baked, but may not be art. Add any that are not to `exclude`:")
        for line in doubts_summary(search.doubts):
            say(line)
    if problems := [problem for trial in trials for problem in trial.problems]:
        say("The bake will fail until you fix these files or add them to `exclude`:")
        warn(problems)
    return next((trial.example for trial in trials if trial.example), None)


def _print_atlas(atlas: DraftAtlas, trial: Trial) -> None:
    recipe, count, where = atlas.job.recipe, len(atlas.folder.art), atlas.folder.path
    say(f"  atlas `{recipe.name}`: {count:,} file{'s' * (count != 1)} in {where or 'this folder'}")
    if atlas.largest:
        width, height = recipe.settings.max_size
        say(f"    `max_size` is set to {width}x{height} to fit {atlas.largest}")
    if not trial.is_whole:
        say("    It is too large to check now. The first bake will report any bad files.")


def _print_left_out(search: ArtSearch, rest: str) -> None:
    if search.left_out:
        say("Left out:")
        for line in summary(search.left_out, rest):
            say(line)


def write_dodo(old: bytes, dodo: Dodo, *, is_new: bool) -> None:
    """The `dodo.py` of a project that was set up already stays as it is."""
    data = with_safe_database(dodo.data) if is_new else old
    if data != old:
        _write(DODO, data)
    if dodo.data != old:
        say(f"Added the task `{dodo.task}` to {DODO}." if old else f"Wrote {DODO}.")
    if old and data != dodo.data:
        say("Switched doit to an SQLite database, so that several runs at once cannot corrupt it.")
        if any(name.startswith(DEFAULT_FILE) for name in os.listdir()):
            say("Your own tasks will run once more because of this. The old database is unchanged.")
    elif (backend := backend_of(data)) in (None, "dbm", "json"):
        say(f"Kept doit's `{backend or 'dbm'}` database. Two runs at once can corrupt it.")
        say(f'To prevent that, set `backend` to "{BACKEND}" and `dep_file` to a new file name.')


def write_gitignore(output: str | None) -> None:
    path = gitignore.GITIGNORE
    with suppress(OSError, PackratError):  # All else is set up, so this is no reason to fail.
        old = Path(path).read_bytes() if os.path.lexists(path) else b""
        if not (lines := gitignore.missing_lines(old, output)):
            return
        if b"\0" not in old:
            _write(path, gitignore.with_lines(old, lines))
            say(f"Added {', '.join(f'`{line}`' for line in lines)} to {path}.")
            if f"/{output}/" in lines:
                say("To commit your atlases, take the last of these out.")
            return
    fix = "Add `.doit.db*` to it, and the output folder unless you will commit that"
    warn([Problem(path, "cannot be written, or is not UTF-8", fix)])


def _offer_plugin(root: str, dodo: Dodo) -> None:
    for name, data in vite.new_files(root).items():
        _write(name, data)
        say(f"Wrote {name}.")
    if not vite.is_turned_on(root):
        config = read_start(CONFIG).decode("utf-8-sig", "replace")
        has_release = False
        with suppress(tomllib.TOMLDecodeError):
            has_release = "release" in tomllib.loads(config).get("profile", {})
        file, *others = vite.configs(root) or ["vite.config.js"]
        where = " and ".join([file, *others])
        say("")
        say(f"To have Vite bake, and swap art in the running game, add the plugin to {where}:")
        _print_indented(vite.config_lines(file, dodo.task, has_release=has_release))


def _keep_config(plan: Plan, engine: Engine) -> tuple[Example | None, str]:
    """An example from the first atlas that the engine can load, and the output folder."""
    say(f"Kept {CONFIG} as it is.")
    output = plan.workspace.shown(plan.workspace.output)
    suited = [recipe for recipe in plan.atlases if _suits_engine(recipe, engine)]
    if recipe := next((r for r in suited if engine.top or _has_plain_names(r)), None):
        return try_out(Job(plan.workspace, recipe)).example, output
    if suited:
        listing = f"{output}/{suited[0].name}{MANIFEST}"
        say(f"Its file names have a pattern, scale, image type or hash. {listing} lists them.")
    elif engine is not engines.ANY:
        say(f"For {engine.title}, add these settings to an atlas:")
        _print_indented(engine.settings_for(len(plan.atlases)))
    return None, output


def _suits_engine(recipe: Recipe, engine: Engine) -> bool:
    """Whether an atlas writes the files that the engine's sample code loads, even as it grows."""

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


def _has_plain_names(recipe: Recipe) -> bool:
    """Whether its descriptors have the file names that the sample code uses."""
    keys = ("page_name", "descriptor_name")
    if any(getattr(recipe.settings, key) != getattr(Settings(), key) for key in keys):
        return False
    return any(
        not (e.variant or e.image_mark or e.is_hashed) for e in output_paths(recipe).editions
    )


def _print_commands(dodo: Dodo) -> None:
    """Names the task if there are others, as plain `doit` would run those too, or instead."""
    configs = (DODO, "doit.cfg", "pyproject.toml")
    has_defaults = any(b"default_tasks" in read_start(path) for path in configs)
    plain = with_atlas_tasks(b"").data
    has_own_code = dodo.data not in (plain, with_safe_database(plain))
    task = f" {dodo.task}" if has_defaults or has_own_code else ""
    say("")
    bake = f"doit{task}" if has_own_doit() else "packrat bake"
    say(f"Run `{bake}` to bake, or `packrat watch{task}` to bake on every save.")
    if has_defaults and has_own_doit():
        say(f'Plain `doit` bakes only if "{dodo.task}" is among your `default_tasks`.')


def _print_sample_code(
    engine: Engine, example: Example, output: str, asset_root: str | None
) -> None:
    address = output.removeprefix(f"{asset_root}/") if asset_root else output
    parts = f"{address}/{example.atlas}".split("/")
    if engine.imports_atlases and not all(map(str.isidentifier, parts)):
        say(f"Python cannot import {output}/{example.atlas}.py. Rename the atlas or its folder.")
        return
    choices = (filled(lines, example, output, address) for lines in engine.lines)
    if lines := next(filter(None, choices), None):
        say(f"Then, in {engine.title}:")
        _print_indented(lines)
        return
    if engine.lines:
        say(f"{engine.title} loads only animations. None were found, so there is no sample code.")
        return
    stem = f"{output}/{example.atlas}"
    say(f"Then load {stem}_1.json, which lists sprites such as `{example.frame}`.")
    say(f"It is in TexturePacker's JSON Array format. Later pages have {stem}_2.json and so on.")
    if example.animation and b'"packrat"' in read_start(CONFIG):
        say(f"{stem}.packrat.json has the animations too, such as `{example.animation}`.")
    say("For an engine's own format, run `packrat init --engine NAME`.")


def _print_indented(lines: str) -> None:
    for line in ["", *lines.splitlines()]:
        say(f"    {line}".rstrip())


def _write(path: str, data: bytes) -> None:
    with _file_errors(path):
        save(path, data)


@contextmanager
def _file_errors(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"cannot be read or written ({error.strerror})"
        fix = "Check its permissions and the free disk space, then run the command again"
        raise PackratError([Problem(path, cause, fix)]) from None
