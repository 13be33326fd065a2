"""What the watcher's builder carries from one bake to the next."""

from packrat_tasks.cache.recent import Recent
from packrat_tasks.parallel.background import Background


class Lasting:
    def __init__(self) -> None:
        self.recent = Recent()
        self.background = Background()  # the pages that a cancelled bake began to encode
