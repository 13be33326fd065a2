"""An atlas's last good outputs when the cache has no record of them, as in a new clone."""

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.cache.keys import digest
from packrat_tasks.exporters import output_paths
from packrat_tasks.model.atlas import AtlasStats
from packrat_tasks.model.settings import Job
from packrat_tasks.outputs.folder import Folder, hash_output, read_output
from packrat_tasks.outputs.manifest import MANIFEST


def unrecorded_outputs(job: Job) -> tuple[dict[str, str], AtlasStats] | None:
    """Each file's hash and the pages' sizes, if all that the manifest lists is intact."""
    folder, name = Folder(job.workspace), job.recipe.name + MANIFEST
    paths = output_paths(job.recipe)
    sizes = []
    try:
        if not (manifest := folder.read_manifest(name)):
            return None
        from packrat_tasks.pages.decode import decode_page

        files = {file.path: file.digest for file in manifest.files}
        for path, content in files.items():
            if (
                not folder.contains(path)
                or digest(data := read_output(folder.full(path))) != content
            ):
                return None
            if (role := paths.role_of(path)) and role[:2] == (paths.editions[0], None):
                sizes.append(list(decode_page(data).size))
        files[name] = hash_output(folder.full(name))
    except (OSError, BadArtError):
        return None
    return (files, AtlasStats(sizes, 0, 0, [])) if sizes else None
