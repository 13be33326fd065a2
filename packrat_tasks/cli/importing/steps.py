"""The steps of `packrat import`. Only the cache is written until every check has passed."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from packrat_tasks.base.console import say, warn
from packrat_tasks.base.errors import PackratError, Problem, fail_on
from packrat_tasks.base.names import from_disk, joined, relative
from packrat_tasks.base.replacing import save
from packrat_tasks.cache.store import Cache
from packrat_tasks.cli.importing import printing
from packrat_tasks.cli.init.command import has_own_doit
from packrat_tasks.cli.init.dodo import DODO, Dodo, with_atlas_tasks
from packrat_tasks.cli.init.draft import CONFIG
from packrat_tasks.cli.init.gitignore import uses_git
from packrat_tasks.cli.init.setup import write_dodo, write_gitignore
from packrat_tasks.config.editing import ConfigFile
from packrat_tasks.config.toml_file import parse_toml
from packrat_tasks.migrate import replacing
from packrat_tasks.migrate.merging import Merged, merge
from packrat_tasks.migrate.records import Imported
from packrat_tasks.migrate.sprites import BREAKING
from packrat_tasks.migrate.toml_text import origins
from packrat_tasks.migrate.trial import Trial, try_all
from packrat_tasks.outputs import former_folders


def import_projects(arguments: Sequence[str], *, replaces: bool, is_forced: bool) -> None:
    root = os.getcwd()
    fail_on(_redirections())
    config = ConfigFile.read(os.path.join(root, CONFIG), CONFIG)
    old_dodo = Path(DODO).read_bytes() if os.path.lexists(DODO) else b""
    dodo = _with_tasks(old_dodo)
    projects = _read(_named(arguments, root) or _imported_before(config, root), root)
    merged = merge(config, projects)
    trials = try_all(merged.moves)

    if arguments:
        printing.print_findings(merged.moves, [p.left for p in projects.values()])
    printing.print_trials(trials)
    warn(warning for trial in trials for warning in trial.warnings)
    workspace, old_files = merged.plan.workspace, [p for t in trials for p in t.old_files]
    if replaces:
        fail_on(() if is_forced else _refusals(trials))
        replacing.rescue(workspace, old_files)
    _write_config(config, merged)
    with _undone_on_error({CONFIG: config.data, DODO: old_dodo or None}):
        write_dodo(old_dodo, dodo, is_new=dodo.data != old_dodo)
        if replaces:  # Once one atlas is written, the config must stay to say that it is ours.
            warn(replacing.replace(trials[0]))
    _write_files(projects.values())
    if uses_git(root):
        write_gitignore(None)  # The old atlases may be committed, so the new ones will be.

    bake = "doit" if has_own_doit() else "packrat bake"
    if replaces:
        if old_files:
            kept = workspace.shown(replacing.rescued_folder(workspace))
            say(f"Kept {printing.counted(len(old_files), 'old file')} in {kept}.")
        for trial in trials[1:]:
            warn(replacing.replace(trial))
        warn(replacing.finish(merged.plan))
        say(f"Baked {printing.counted(len(trials), 'atlas')}. From now on, run `{bake}`.")
    elif old_files and all(project.steps for project in projects.values()):
        say("The old files are untouched.")
        if any(_refusals(trials)):
            say("First mend what could break the game, as nothing stops the steps below.")
    elif old_files:
        say("The old files are untouched. Run `packrat import --replace` to bake in their place.")
        if any(_refusals(trials)):
            say("First mend what could break the game, or else add --force.")
    else:
        say(f"Run `{bake}` to bake.")
    for line in dict.fromkeys(line for project in projects.values() for line in project.steps):
        say(line)


def _redirections() -> Iterator[Problem]:
    for name in ("PACKRAT_OUTPUT", "PACKRAT_PROFILE"):
        if os.environ.get(name):
            cause = f"{name} is set, but an import must bake as {CONFIG} alone says"
            yield Problem("environment", cause, "Unset it for this command")


def _with_tasks(old: bytes) -> Dodo:
    if not (dodo := with_atlas_tasks(old)).reads_default_config:
        fix = "Add `task_imported = atlas_tasks()` to it, and import again"
        raise PackratError([Problem(DODO, f"it uses another config than {CONFIG}", fix)])
    return dodo


def _named(arguments: Sequence[str], root: str) -> list[str]:
    """As paths from the root. Windows' shells leave `*.tps` to the program."""
    found = ([a] if os.path.lexists(a) else sorted(glob.glob(a)) or [a] for a in arguments)
    return list(dict.fromkeys(from_disk(relative(p, root)) for paths in found for p in paths))


def _imported_before(config: ConfigFile, root: str) -> list[str]:
    """A project that has been deleted since is done with."""
    named = list(dict.fromkeys(origins(config.text).values()))
    if not named:
        fix = "Name the projects: `packrat import --replace FILE.tps`"
        raise PackratError([Problem(CONFIG, "no table here has been imported", fix)])
    return [path for path in named if os.path.exists(joined(root, path))] or named


def _read(paths: Sequence[str], root: str) -> dict[str, Imported]:
    """The files are read together, so that their atlases' names differ."""
    folders = [path for path in paths if os.path.isdir(joined(root, path))]
    projects = {}
    if files := [path for path in paths if path not in folders]:
        from packrat_tasks.migrate.texture_packer import read_projects

        read = read_projects(files, root)
        for origin in dict.fromkeys(atlas.origin for atlas in read.atlases):
            projects[origin] = read._replace(
                atlases=[a for a in read.atlases if a.origin == origin]
            )
    for folder in folders:
        from packrat_tasks.migrate.assetpack import read_tree

        projects[folder] = read_tree(folder, root)
    return projects


def _refusals(trials: Sequence[Trial]) -> Iterator[Problem]:
    for trial in trials:
        kinds = {difference.kind for difference in trial.proof.differences}
        if breaking := [printing.KINDS[kind] for kind in BREAKING if kind in kinds]:
            cause = f"nothing was replaced, as the game could break ({'; '.join(breaking)})"
            fix = f"Mend the art or the table in {CONFIG}, or add --force"
            if "unread" in kinds:
                fix = "Publish the old atlas again so that it can be compared, or add --force"
            elif trial.move.is_new:
                fix = "Import it without --replace and mend its art or its table, or add --force"
            yield Problem(trial.move.old.origin, cause, fix)


@contextmanager
def _undone_on_error(files: Mapping[str, bytes | None]) -> Iterator[None]:
    try:
        yield
    except PackratError:
        for path, data in files.items():
            with suppress(OSError):
                if data is None:
                    os.remove(path)
                elif Path(path).read_bytes() != data:
                    save(path, data)
        say(f"{' and '.join(files)} are as they were before.")
        raise


def _write_config(config: ConfigFile, merged: Merged) -> None:
    if parse_toml(config.text).get("atlas"):
        # If `output` changes, its manifests must be found again.
        with Cache(merged.plan.workspace) as cache:
            former_folders.remember(config.load(config.text)[0], cache)
    config.save(merged.text)
    say("")
    if added := sum(move.is_new for move in merged.moves):
        count = printing.counted(added, "atlas")
        say(f"Added {count} to {CONFIG}." if config.data else f"Wrote {CONFIG}, with {count}.")
    for note in merged.notes:
        say(note)
    if kept := [f"`{move.job.recipe.name}`" for move in merged.moves if not move.is_new]:
        say(f"Kept {printing.listed(kept)} as in {CONFIG}. Delete a table to import it anew.")


def _write_files(projects: Iterable[Imported]) -> None:
    for name, data in {n: d for p in projects for n, d in p.files.items()}.items():
        if not os.path.lexists(name):
            save(name, data)
            say(f"Wrote {name}.")
