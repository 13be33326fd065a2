"""The sprites that an atlas would have with some text in its config. Only the cache changes."""

from itertools import accumulate
from typing import NamedTuple

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.pipeline import BakeOptions, run_steps, until
from packrat_tasks.bake.plan import Plan, make_plan
from packrat_tasks.bake.scan import Scan
from packrat_tasks.bake.steps import Art, Named, Placed
from packrat_tasks.base.errors import PackratError, Problem, fail_on
from packrat_tasks.config.editing import ConfigFile
from packrat_tasks.model.art import Frame, FrameSet, Source
from packrat_tasks.model.atlas import BakedFiles
from packrat_tasks.model.geometry import Size
from packrat_tasks.model.settings import FrameChoice, Job, SpriteSettings
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.sources.frames.slices import centre_of, pivot_of
from packrat_tasks.sources.rules.narrowing import chosen_frames, settings_by_frame
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName


class Sprite(NamedTuple):
    """A frame, with the source that rules know it by. Lengths are in the art's own pixels."""

    frame: Frame
    source: Source
    info: SourceInfo
    number: int  # in its source
    settings: SpriteSettings  # of this frame

    @property
    def size(self) -> Size:
        return self.info.unpadded or (self.info.width, self.info.height)

    @property
    def pivot(self) -> tuple[float, float] | None:
        """As a rule would write it, even if it comes from the file."""
        if self.settings.pivot or not (stored := pivot_of(self.info, self.number)):
            return self.settings.pivot
        (x, y), (width, height) = stored, self.size
        return x * self.info.width / width, y * self.info.height / height

    @property
    def nine_slice(self) -> tuple[int, ...] | None:
        """The same for the borders."""
        if self.settings.nine_slice:
            return self.settings.nine_slice
        info = self.info
        centre = info.patch.centre(*info[:2]) if info.patch else centre_of(info, self.number)
        return tuple(max(side, 0) for side in centre.margins(*self.size)) if centre else None

    def is_among(self, choice: FrameChoice | None) -> bool:
        markup, count = self.info.markup, len(self.info.frames)
        return not choice or self.number in chosen_frames(choice, markup, count)


class Outcome(NamedTuple):
    """What a config's text gives for one of its atlases."""

    plan: Plan
    job: Job
    frames: FrameSet
    sprites: list[Sprite]  # one for each frame

    @property
    def table(self) -> str:
        """The name of the atlas's table."""
        recipe = self.job.recipe
        return recipe.name.removesuffix(f"/{recipe.match_name}") if recipe.match else recipe.name


def outcome_of(file: ConfigFile, text: str, atlas: str, profile: str) -> Outcome:
    """Raises PackratError or FileChangedError, as all these functions do."""
    plan = make_plan(*file.load(text, profile))
    if not (job := _job(plan, atlas)):
        raise PackratError([Problem(file.shown, f"has no atlas `{atlas}` now", "Choose another")])
    with Builder().tools(job) as tools:
        steps = run_steps(job, tools, BakeOptions(restore=False))
        scan, art, named = until(Scan, steps), until(Art, steps), until(Named, steps)
    fail_on([*scan.problems, *art.problems, *named.problems])

    by_name = SpriteSettingsByName(job.recipe.variants[0].settings)
    starts = accumulate((len(info.frames) for info in art.infos.values()), initial=0)
    cels = {
        start + number: (source, info, number, settings)
        for start, (source, info) in zip(starts, art.infos.items(), strict=False)
        for number, settings in enumerate(settings_by_frame(by_name.of(source, info), info))
    }
    sprites = [Sprite(frame, *cels[frame.cel]) for frame in named.frames.frames]
    return Outcome(plan, job, named.frames, sprites)


def check_that_it_bakes(job: Job) -> None:
    """Pages are encoded only if there is a budget, which nothing else can tell of."""
    with Builder().tools(job) as tools:
        if any(variant.settings.budget for variant in job.recipe.variants):
            baked = until(BakedFiles, run_steps(job, tools, BakeOptions()))
            return fail_on(baked.stats.problems(job.workspace.config))
        for variant in job.recipe.variants:
            until(Placed, run_steps(job, tools, BakeOptions(restore=False, variants=[variant])))
    return None


def problems_in_profile(file: ConfigFile, text: str, atlas: str, profile: str) -> list[Problem]:
    """Those that show without decoding any art, such as a rule for a sprite that it leaves out."""
    try:
        plan = make_plan(*file.load(text, profile))
    except PackratError as error:
        return list(error.problems)
    problems = [problem for table in plan.each_tables for problem in table.problems]
    if job := _job(plan, atlas):
        with Builder().tools(job) as tools:
            problems += until(Scan, run_steps(job, tools, BakeOptions())).problems
    return problems


def _job(plan: Plan, atlas: str) -> Job | None:
    workspace = plan.workspace._replace(trust_cache=True, jobs=1)
    return next((Job(workspace, recipe) for recipe in plan.atlases if recipe.name == atlas), None)
