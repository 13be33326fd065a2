"""The watcher reads only what events name, and gives up work that a newer save has overtaken."""

import itertools
import os
import time

import pytest
from support.game import noise
from support.watching import NEEDS_POSIX, define

pytestmark = NEEDS_POSIX

# Logs each page that is encoded, and holds it for as long as a file `hold` exists.
SLOW_ENCODER = """
import os, time
from packrat_tasks.pages.encode import webp_lossless

def encode(pixels, real=webp_lossless.encode, **options):
    if os.path.exists("hold"):
        with open("begun", "a") as log:
            log.write(f"{pixels.width}\\n")
    while os.path.exists("hold"):
        time.sleep(0.01)
    return real(pixels, **options)

webp_lossless.encode = encode
"""


def saved_in_place(game, path, pixels):
    (game.root / path).write_bytes(game.draw("../spare", pixels).read_bytes())


def test_a_change_without_an_event_is_found_soon_after_the_next_save(game, watch):
    game.draw("loud", noise(1))
    os.link(game.draw("quiet", noise(2)), game.write("elsewhere/x", "").with_name("quiet.png"))
    watcher = watch(game)
    watcher.until_at_rest()
    saved_in_place(game, "elsewhere/quiet.png", noise(3))
    game.draw("loud", noise(4))
    watcher.until_baked("quiet", noise(3))
    watcher.until_equal_to_clean_build()


@pytest.mark.parametrize(("link", "target"), [("twin.png", "x/s.png"), ("twin", "x")])
def test_a_save_that_a_link_shows_twice_is_one_bake(game, watch, link, target):
    game.draw("x/s", noise(1))
    (game.art / link).symlink_to(target)
    watcher = watch(game)
    watcher.until_at_rest()
    saved_in_place(game, "art/x/s.png", noise(2))
    watcher.until_equal_to_clean_build()
    assert len(watcher.until(lambda: watcher.bakes[1:])[0]["reasons"]) == 2


def test_a_repaint_together_with_a_new_folder_of_an_each_table(game, watch):
    game.configure('[atlas.a]\neach = "art/*"\n')
    game.draw("x/s", noise(1))
    (game.art / "y").mkdir()
    watcher = watch(game)
    watcher.until_at_rest()
    with watcher.paused():
        game.draw("x/s", noise(2))
        game.draw("y/s", noise(3))
    watcher.until_baked("s", noise(3), "a/y")
    watcher.until_equal_to_clean_build()


def test_a_newer_save_overtakes_a_slow_bake_and_keeps_its_other_page(game, watch):
    def begun():
        return (game.root / "begun").read_text().split()

    game.draw("narrow", noise(1, 30, 40))
    game.draw("wide", noise(2, 40, 40))
    game.set(image="webp-lossless", max_size=44)
    define(game, SLOW_ENCODER)
    watcher = watch(game, PACKRAT_JOBS="4")
    hold = game.write("hold", "")
    with watcher.paused():
        game.draw("narrow", noise(3, 30, 40))
        game.draw("wide", noise(4, 40, 40))
    watcher.until(lambda: len(begun()) == 2)
    game.draw("wide", noise(5, 40, 40))
    watcher.until(lambda: len(begun()) == 3)
    hold.unlink()

    watcher.until(lambda: watcher.bakes[1:])
    watcher.until_equal_to_clean_build()
    narrow, *wide = sorted(map(int, begun()))
    assert narrow < wide[0] == wide[1]
    assert len(watcher.bakes) == 2


@pytest.mark.trial
def test_art_that_keeps_changing_does_not_starve_a_later_atlas(game, watch):
    def save_and_count():
        game.draw("s", noise(next(seeds)))
        time.sleep(0.4)
        return sum(line["atlas"] == "d" for line in watcher.bakes) > 1

    seeds = itertools.count()
    game.draw("s", noise(next(seeds)))
    game.configure(
        "".join(
            f'[atlas.{name}]\nsources = "art"\nimage = "webp-lossless"\nborder = {border}\n'
            for border, name in enumerate("abcd")
        )
    )
    define(game, SLOW_ENCODER.replace("    return real", "    time.sleep(0.7)\n    return real"))
    watcher = watch(game, PACKRAT_JOBS="4")
    watcher.until(save_and_count, seconds=30)
