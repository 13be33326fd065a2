"""Whatever a manifest lists, it can be written again, and claims no file outside the output."""

from functools import cache

from fuzz._project import project
from packrat_tasks.outputs import manifest
from packrat_tasks.outputs.sweep import clean

SETTINGS = "hashed_names = true"
PATHS = ["../../art/p.png", "/dev/null", "a/\\u0000", "\\ud800", "x" * 300, "a.manifest.json/x", ""]


@cache
def sound():
    return project(SETTINGS)[0].outputs()


def seeds():
    text = sound()["a.manifest.json"].decode()
    yield text.encode()
    yield f"<<<<<<< ours\n{text}=======\n{text.replace('a.', 'b.')}>>>>>>> theirs\n".encode(
        "utf-16"
    )
    for path in PATHS:
        yield text.replace('"files": [', f'"files": [{{"size": "1", "path": "{path}"}},').encode()


def check(data):
    path = project(SETTINGS)[0].write("build/atlases/a.manifest.json", data)
    if (found := manifest.read(str(path))) is None:
        return
    paths = [file.path for file in found.files]
    again = manifest.parse(manifest.render(found).decode())
    assert (again.atlas, [file.path for file in again.files]) == (found.atlas, paths)
    if found.version <= manifest.VERSION:  # A newer one is refused.
        assert removable(tuple(paths)) <= sound().keys()


@cache
def removable(paths):
    """What `doit clean` would remove, with a manifest of these paths in place."""
    return set(clean(project(SETTINGS)[1].workspace, "a", dry_run=True).removed)
