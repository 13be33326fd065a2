"""Runs in the engines' environment: evaluates each line of its input, and prints the result.

Positions count from the top left of the screen in every engine.
"""

import json
import runpy
import sys
from functools import cache
from pathlib import Path

ENGINE = sys.argv[1]
WIDTH, HEIGHT = 320, 1500
sys.path.insert(0, "")

if ENGINE == "pygame":
    import pygame
else:
    import pyglet

    if ENGINE == "arcade":
        import arcade


@cache
def window():
    if ENGINE == "pygame":
        return pygame.display.set_mode((WIDTH, HEIGHT))
    if ENGINE == "arcade":
        return arcade.Window(WIDTH, HEIGHT, antialiasing=False)
    pyglet.image.Texture.default_mag_filter = pyglet.gl.GL_NEAREST
    return pyglet.window.Window(WIDTH, HEIGHT)


def load(module="atlases/sprites.py", *file):
    global atlas
    window()
    atlas = runpy.run_path(module)["Atlas"](*file)


def save_screen():
    if ENGINE == "pygame":
        pygame.image.save(pygame.display.get_surface(), "screen.png")
    else:
        pyglet.image.get_buffer_manager().get_color_buffer().save("screen.png")


def show(*shots, as_sprites=False, scale=1, angle=0):
    """Each shot is a frame, and its x and y."""
    window().fill("black") if ENGINE == "pygame" else window().clear()
    for frame, x, y in shots:
        if ENGINE == "pygame":
            frame.draw(window(), x, y)
        elif ENGINE == "pyglet":
            sprite = pyglet.sprite.Sprite(frame.image, x, HEIGHT - y)
            sprite.update(scale=scale, rotation=angle)
            sprite.draw()
        elif as_sprites:
            frame.place(sprite := arcade.Sprite(scale=scale, angle=angle), x, HEIGHT - y)
            arcade.draw_sprite(sprite, pixelated=True)
        else:
            frame.draw(x, HEIGHT - y, scale, pixelated=True)
    save_screen()


def hitbox(frame, name, x, y, *scale):
    if ENGINE == "pygame":
        box = frame.hitbox(name, x, y)
        return box and list(box)
    if not (box := frame.hitbox(name, x, HEIGHT - y, *scale)):
        return None
    left, bottom, width, height = box.lbwh if ENGINE == "arcade" else box
    return [left, HEIGHT - bottom - height, width, height]


def play(program):
    """Run a game's own loop until it has drawn once."""

    def quit_pygame():
        save_screen()
        pygame.event.post(pygame.Event(pygame.QUIT))

    def quit_pyglet(_):
        (opened,) = pyglet.app.windows
        opened.switch_to()
        opened.dispatch_event("on_draw")
        save_screen()
        pyglet.app.exit()

    if ENGINE == "pygame":
        pygame.display.flip = quit_pygame
    else:
        pyglet.clock.schedule_once(quit_pyglet, 0)
    runpy.run_path(program)


def refresh_during(opened, write):
    """Refresh, and copy the folder `write` over the outputs as the file `opened` is first read."""
    pending = [Path(write)]

    def interrupt(event, args):
        if event == "open" and pending and str(args[0]).endswith(opened):
            for file in pending.pop().iterdir():
                Path("atlases", file.name).write_bytes(file.read_bytes())

    sys.addaudithook(interrupt)
    return atlas.refresh()


for line in sys.stdin:
    print(">", json.dumps(eval(line)), flush=True)
