"""The user's own Jinja2 template, rendered once for the atlas or once for each page.

The config has read the template, and put it in place of the option `file` as an `Input`.
"""

from packrat_tasks.exporters.base import Descriptors, Exporter, Option
from packrat_tasks.model.atlas import PackedAtlas
from packrat_tasks.model.settings import FormatChoice
from packrat_tasks.outputs.paths import EditionPaths


def export(atlas: PackedAtlas, choice: FormatChoice, paths: EditionPaths) -> Descriptors:
    from packrat_tasks.exporters.custom.public_atlas import as_public
    from packrat_tasks.exporters.custom.template_render import Renderer

    public = as_public(atlas, paths, per_page=choice.options["per"] == "page")
    renderer = Renderer(choice.options["file"], [sprite.frame for sprite in atlas.sprites])
    if choice.options["per"] == "atlas":
        yield paths.descriptor(choice.suffix), renderer.render(atlas=public)
    else:
        for own, page in zip(atlas.pages, public.pages, strict=True):
            yield (
                paths.descriptor(choice.suffix, own.number),
                renderer.render(atlas=public, page=page),
            )


EXPORTER = Exporter(
    ".txt",  # unless the template's name tells another
    export,
    options={"file": Option(""), "per": Option("atlas", choices=("atlas", "page"))},
)
