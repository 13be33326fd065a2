"""An entry is refused, or restored as it is, even if it was damaged before its checksum."""

import shutil
from functools import cache

from fuzz._project import baked, project
from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.remote_sync import RemoteSync
from packrat_tasks.cache.remote import entry

SETTINGS = 'stable = true\nformats = ["exojs", "json-array"]\nbudget = { pages = 1 }'


@cache
def shared():
    """The game, its job, and the key and the file of its entry."""
    game, job = project(SETTINGS)
    key = Builder().scan(job).key
    return game, job, key, game.write(f"../remote/{entry.name(key)}", b"")


def seeds():
    """The files are tiny, so that most damage falls on the header."""
    for overruns in (b"", b'["a", "b"]'):
        yield (
            b'{"files": [["a.png", 1], ["a/x/y.exojs.json", 2]], "warnings": [["a", "b", "c"]],'
            b' "stats": [[[3, 4]], 5, 6, [%b]], "lock": "version 1\\n"}\nxyz' % overruns
        )


def check(body):
    game, job, key, file = shared()
    assert entry.unpack(key, body) is None
    data = entry.first_line(key, body) + body
    if (product := entry.unpack(key, data)) is None:
        return
    file.write_bytes(data)
    for state in (".packrat", "build"):
        shutil.rmtree(game.root / state, ignore_errors=True)
    lock = game.root / "packrat-layouts/a.lock"
    locked, sharing = lock.read_bytes(), RemoteSync(job.workspace, str(file.parents[1]))
    sharing.download([(job, Builder().scan(job))])
    if not sharing.new_warnings() and (report := baked(job)).outcome != "failed":
        lock.write_bytes(locked)
        assert report.outcome == "restored"
        assert report.record.stats.occupancy >= 0
        outputs = game.outputs()
        del outputs["a.manifest.json"]
        assert outputs == {file.path: file.data for file in product.files}
