"""A frame of a platformer: `World.walk` beside arcade's platformer engine, on the example's map."""

from pathlib import Path

import arcade
import numpy as np

from benchmarks.harness import Race, require, row
from collide import Rect, World, load_tiled

MAP = Path(__file__).parent.parent / "examples" / "platformer.tmx"
WIDTH, HEIGHT, START = 16, 34, (60, 96)  # with y up, as arcade has it
SPEED, JUMP, GRAVITY, STEP = 3, 9, 0.5, 3  # arcade climbs a ledge as high as its speed
FRAMES = 280


def to_and_fro(frames):
    """For each frame, the sideways speed and whether to jump. It turns after so many frames."""
    return [(-SPEED if i // frames % 2 else SPEED, i % 120 == 20) for i in range(FRAMES)]


def our_game(inputs):
    world = World()
    world.add(load_tiled(MAP, y_up=True)["rock"].shape(), static=True)
    hero = world.add(Rect(-WIDTH / 2, 0, WIDTH, HEIGHT))

    def play():
        world.move(hero, *START)
        path, rise = [], 0
        for run, jumps in inputs:
            rise = (JUMP if jumps else rise) - GRAVITY
            walk = world.walk(hero, (run, rise), step=STEP)
            if walk.on_floor or walk.on_ceiling:
                rise = 0
            path.append(walk.position)
        return path

    return play


def arcade_game(inputs):
    """Its walls have a spatial hash, and it is not asked whether it can jump, which costs more."""
    walls = arcade.load_tilemap(MAP, use_spatial_hash=True, lazy=True).sprite_lists["rock"]
    hero = arcade.SpriteSolidColor(WIDTH, HEIGHT)
    engine = arcade.PhysicsEnginePlatformer(hero, walls=walls, gravity_constant=GRAVITY)

    def play():
        hero.position, hero.change_y = (START[0], START[1] + HEIGHT / 2), 0
        path = []
        for hero.change_x, jumps in inputs:
            if jumps:
                hero.change_y = JUMP
            engine.update()
            path.append(hero.position)
        return np.subtract(path, (0, HEIGHT / 2))

    return play


def same_route(ours, theirs):
    """arcade hops down slopes and rounds its positions, so they agree only to a tile."""
    apart = np.abs(np.subtract(ours, theirs)).max()
    require(apart < 24, f"the characters are up to {apart:.0f} pixels apart")


@row("A platformer's frame: on flat tiles", 30, 35)
@row("A platformer's frame: over slopes", 30, 140)
def frame(frames_to_turn):
    inputs = to_and_fro(frames_to_turn)
    return Race(our_game(inputs), {"arcade": arcade_game(inputs)}, items=FRAMES, check=same_route)
