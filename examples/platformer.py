"""Collect the coins. Left and right walk, up jumps, down crouches or drops, and space blasts earth.

Needs pygame-ce. The level is a Tiled map, and all coordinates are pygame's, with y down.
All of the collision code is in `Game`.
"""

import argparse
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pygame

from collide import Circle, Grid, Rect, World, load_tiled

SOLID, PLANK, HERO, COIN = 1, 2, 4, 8
UP = (0, -1)
STANDING, CROUCHING = Rect(-8, -34, 16, 34), Rect(-8, -20, 16, 20)  # The feet are at (0, 0).
SPEED, JUMP, GRAVITY, STEP = 3, 9, 0.5, 8  # in pixels and frames
LIFT_PERIOD, BLAST_RADIUS, CRUMB = 360, 26, 2  # frames, pixels, pixels


class Keys(NamedTuple):
    run: int = 0  # -1, 0 or 1
    jump: bool = False
    down: bool = False
    blast: bool = False


class Game:
    def __init__(self, level):
        self.world = world = World()
        things, tiles = level["things"].objects, level["earth"].shape()
        self.rock = world.add(level["rock"].shape(), group=SOLID, static=True)
        self.planks = world.add(level["planks"].shape(), group=PLANK, static=True, one_way=UP)
        crumbs = np.kron(tiles.cells, np.ones((int(tiles.cell_size / CRUMB),) * 2, bool))
        self.earth = world.add(Grid(crumbs, CRUMB), group=SOLID, static=True)
        self.lifts = {world.add(t.shape, SOLID): t.properties for t in things if t.type == "lift"}
        self.coins = {world.add(t.shape, COIN, HERO) for t in things if t.type == "coin"}
        [self.start] = [(t.shape.x, t.shape.y) for t in things if t.name == "start"]
        self.hero = world.add(STANDING, group=HERO, x=self.start[0], y=self.start[1])
        self.frame, self.fall, self.facing, self.on_floor = 0, 0, 1, False

    def update(self, keys):
        world, hero = self.world, self.hero
        self.frame += 1
        swing = (1 - math.cos(math.tau * self.frame / LIFT_PERIOD)) / 2
        for lift, path in self.lifts.items():
            world.move(lift, swing * path["dx"], swing * path["dy"])

        x, y, _ = world.pose(hero)
        no_headroom = world.query(STANDING.at(x, y), mask=SOLID, touching=False).size
        world.reshape(hero, CROUCHING if keys.down or no_headroom else STANDING)
        self.facing = keys.run or self.facing
        if keys.blast:
            crater = Circle(x + 16 * self.facing, y - 18, BLAST_RADIUS)
            world.reshape(self.earth, world.shape(self.earth).carve(crater))

        self.fall = -JUMP if keys.jump and self.on_floor else self.fall + GRAVITY
        motion = SPEED * keys.run, self.fall
        walk = world.walk(hero, motion, SOLID | PLANK, up=UP, step=STEP, drop=keys.down)
        self.on_floor = walk.on_floor
        if walk.on_floor or walk.on_ceiling:
            self.fall = 0
        if walk.stuck:  # crushed
            world.move(hero, *self.start)

        for coin in world.query(world.shape(hero), mask=COIN).tolist():
            world.remove(coin)
            self.coins.remove(coin)


def draw_shape(screen, colour, shape):
    if isinstance(shape, Grid):
        cells = pygame.surfarray.make_surface(shape.cells.T.astype(np.uint8))
        cells.set_palette_at(1, pygame.Color(colour))
        cells.set_colorkey(0)
        screen.blit(pygame.transform.scale_by(cells, shape.cell_size), (shape.x, shape.y))
    elif isinstance(shape, Circle):
        pygame.draw.aacircle(screen, colour, (shape.x, shape.y), shape.radius)
    elif hasattr(shape, "parts"):
        for part in shape.parts:
            draw_shape(screen, colour, part)
    else:
        pygame.draw.polygon(screen, colour, shape.vertices)


def draw(screen, font, game):
    """What is drawn is what collides."""
    screen.fill((22, 28, 44))
    colours = {game.rock: "slategray", game.earth: "sienna", game.planks: "burlywood"}
    colours |= dict.fromkeys(game.lifts, "skyblue") | dict.fromkeys(game.coins, "gold")
    for id_, colour in (colours | {game.hero: "tomato"}).items():
        draw_shape(screen, colour, game.world.shape(id_))
    left, top, right, _ = game.world.shape(game.hero).bounds
    pygame.draw.circle(screen, "white", ((left + right) / 2 + 4 * game.facing, top + 8), 3)
    screen.blit(font.render(f"{len(game.coins)} coins left", True, "white"), (34, 32))


def pressed_keys():
    held = pygame.key.get_pressed()
    blast = pygame.key.get_just_pressed()[pygame.K_SPACE]
    run = held[pygame.K_RIGHT] - held[pygame.K_LEFT]
    return Keys(run, held[pygame.K_UP], held[pygame.K_DOWN], blast)


def autopilot():
    """The keys for each frame: over the hill, through the tunnel and back, up the lift, and dig."""
    dig = [(1, Keys(1, blast=True)), (7, Keys(1))]
    moves = [(235, Keys(1)), (50, Keys(1, down=True)), (50, Keys(-1, down=True))]
    moves += [(1, Keys(-1, jump=True)), (37, Keys(-1)), (160, Keys()), (30, Keys(1)), *dig * 7]
    return [keys for frames, keys in moves for _ in range(frames)]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--auto", type=int, metavar="FRAMES", help="let it play itself, flat out")
    parser.add_argument("--screenshot", metavar="FILE", help="save the last frame")
    options = parser.parse_args(arguments)

    level = load_tiled(Path(__file__).with_name("platformer.tmx"))
    pygame.display.init()
    pygame.font.init()
    screen, font, clock = pygame.display.set_mode(level.size), pygame.Font(size=28), pygame.Clock()
    game, script = Game(level), iter(autopilot())
    while game.frame != options.auto and all(e.type != pygame.QUIT for e in pygame.event.get()):
        game.update(next(script, Keys()) if options.auto else pressed_keys())
        draw(screen, font, game)
        pygame.display.flip()
        clock.tick(0 if options.auto else 60)
    if options.screenshot:
        pygame.image.save(screen, options.screenshot)
    print(f"{len(game.coins)} coins left")
    pygame.quit()


if __name__ == "__main__":
    main()
