"""Collect the cheese and keep away from the slime. The arrow keys run, and Space jumps."""

import pygame
from atlases import sprites

WIDTH, HEIGHT, TILE = 320, 176, 16
GROUND = HEIGHT - TILE
LEDGES = [pygame.Rect(64, 112, 64, TILE), pygame.Rect(160, 80, 64, TILE)]
CHEESE = [(96, 112), (192, 80), (296, GROUND)]
SKY, INK = "#8fd3f4", "#2b1d2f"
RUN, JUMP, GRAVITY, CRAWL = 90, 310, 800, 24  # in pixels and seconds
STEP = 1 / 60


class Rat:
    """Its position is that of its feet."""

    def __init__(self, atlas: sprites.Atlas) -> None:
        self.atlas = atlas
        self.x, self.y, self.fall = 24.0, float(GROUND), 0.0
        self.faces_left, self.stands = False, True
        self.action: sprites.AnimationName = "rat/idle"
        self.seconds = 0.0  # since the action began

    @property
    def frame(self) -> sprites.Frame:
        return self.atlas.frame_at(self.action, self.seconds, flip_x=self.faces_left)

    def touches(self, rect: pygame.Rect) -> bool:
        hitbox = self.frame.hitbox("hitbox", self.x, self.y)
        return hitbox is not None and hitbox.colliderect(rect)

    def move(self, direction: int, jumps: bool) -> None:
        self.x = pygame.math.clamp(self.x + direction * RUN * STEP, 8, WIDTH - 8)
        self.faces_left = direction < 0 if direction else self.faces_left
        self.fall = -JUMP if jumps and self.stands else self.fall + GRAVITY * STEP
        below = [r.top for r in LEDGES if r.left <= self.x <= r.right and r.top >= self.y]
        floor = min([GROUND, *below])
        self.y = min(self.y + self.fall * STEP, floor)
        self.stands = self.y == floor
        if self.stands:
            self.fall = 0
        on_foot: sprites.AnimationName = "rat/run" if direction else "rat/idle"
        action: sprites.AnimationName = on_foot if self.stands else "rat/jump"
        self.seconds = self.seconds + STEP if action == self.action else 0
        self.action = action


class Game:
    def __init__(self, atlas: sprites.Atlas) -> None:
        self.atlas, self.font = atlas, pygame.Font(None, 16)
        self.start()

    def start(self) -> None:
        self.rat, self.cheese, self.seconds = Rat(self.atlas), list(CHEESE), 0.0
        self.slime_x, self.slime_speed = 240.0, -CRAWL

    @property
    def slime(self) -> sprites.Frame:
        return self.atlas.frame_at("slime/hop", self.seconds, flip_x=self.slime_speed < 0)

    def update(self, direction: int, jumps: bool) -> None:
        self.seconds += STEP
        self.rat.move(direction, jumps)
        self.slime_x += self.slime_speed * STEP
        if not 120 < self.slime_x < 260:
            self.slime_speed *= -1
        cheese = self.atlas.frame("cheese")
        self.cheese = [at for at in self.cheese if not self.rat.touches(cheese.rect(*at))]
        if self.cheese and self.rat.touches(self.slime.rect(self.slime_x, GROUND).inflate(-8, -8)):
            self.start()

    def draw(self, screen: pygame.Surface) -> None:
        screen.fill(SKY)
        for ledge in (*LEDGES, pygame.Rect(0, GROUND, WIDTH, TILE)):
            for x in range(ledge.left, ledge.right, TILE):
                self.atlas.frame("grass").draw(screen, x, ledge.top)
        for x, y in self.cheese:
            self.atlas.frame("cheese").draw(screen, x, y)
        self.slime.draw(screen, self.slime_x, GROUND)
        self.rat.frame.draw(screen, self.rat.x, self.rat.y)
        words = f"Cheese to find: {len(self.cheese)}" if self.cheese else "You win! R plays again."
        label = self.font.render(words, True, INK)
        self.atlas.nine_slice("panel", label.width + 20, 28).draw(screen, 4, 4)
        screen.blit(label, (14, 13))


def main() -> None:
    pygame.init()
    pygame.display.set_caption("Pack rat")
    screen = pygame.display.set_mode((WIDTH, HEIGHT), pygame.SCALED | pygame.RESIZABLE)
    atlas = sprites.Atlas()
    game, clock = Game(atlas), pygame.Clock()
    while not any(event.type == pygame.QUIT for event in pygame.event.get()):
        atlas.refresh()  # takes new art while `packrat watch` runs
        keys = pygame.key.get_pressed()
        if keys[pygame.K_r]:
            game.start()
        game.update(keys[pygame.K_RIGHT] - keys[pygame.K_LEFT], keys[pygame.K_SPACE])
        game.draw(screen)
        pygame.display.flip()
        clock.tick(1 / STEP)


if __name__ == "__main__":
    main()
