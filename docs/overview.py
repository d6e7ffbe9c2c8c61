"""Draws the README's picture: run `python docs/overview.py`. It needs the `plot` extra."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import collide
from collide import OBB, Capsule, Circle, Compound, OBBs, Polygon, plot

HERE = Path(__file__).parent
GREY, RED = "#8c96a0", "#d62728"


def draw_intersects(ax):
    ship = collide.load_bodies(HERE.parent / "examples/bodies.json")["ship"].shape(6)
    rng = np.random.default_rng(1)
    grid = np.mgrid[-4.5:5, -4.5:5].reshape(2, -1) + rng.uniform(-0.2, 0.2, (2, 100))
    boxes = OBBs(*grid, 0.6, 0.3, rng.uniform(0, np.pi, 100))
    hit = collide.intersects(ship, boxes)
    plot.draw(ship, ax)
    plot.draw(boxes[~hit], ax, color=GREY)
    plot.draw(boxes[hit], ax, color=RED, alpha=0.6)


def draw_contact(ax):
    cup = Polygon([(-4, -4), (4, -4), (4, 2), (2.5, 2), (1, -2), (-1, -2), (-2.5, 2), (-4, 2)])
    crate = OBB(1.9, -0.4, 2.4, 2.4, 0.75)
    contact = collide.contact(cup, crate)
    plot.draw(cup, ax)
    plot.draw(crate, ax, color=RED)
    plot.draw(crate.at(*np.multiply(contact.normal, contact.depth)), ax, color=GREY, alpha=0.1)
    plot.draw(contact, ax)


def draw_raycast(ax):
    scene = Compound(
        [
            Circle(2.8, 2.8, 1.4),
            OBB(3, -2.5, 3.5, 1.2, 0.9),
            Capsule(-4, 1.5, -2, 3.8, 0.6),
            Polygon.regular(-2.8, -3, 1.7, 5, 0.2),
        ]
    )
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    hits = collide.raycast(scene, (0, 0), np.column_stack([np.cos(angles), np.sin(angles)]))
    plot.draw(scene, ax)
    plot.draw_rays((0, 0), hits, ax)


def draw_sweep(ax):
    wall = Polygon([(1.5, -4.5), (4.5, -4.5), (4.5, 4.5), (3.5, 4.5), (3.5, 0)])
    plank, start, motion, turn = OBB(0, 0, 3.2, 0.6, 1.2), np.array([-3.6, 3]), (9, -7), -2.4
    hit = collide.sweep(plank.at(*start), motion, wall, turn=turn, pivot=start)
    fractions = np.linspace(0, hit.fraction, 7)
    trail = plank.at(*(start + np.outer(fractions, motion)).T, fractions * turn)
    plot.draw(wall, ax)
    plot.draw(trail[:-1], ax, color=GREY, alpha=0.1)
    plot.draw(trail[-1], ax, color=RED)
    plot.draw(hit, ax)


def main():
    figure = Figure(figsize=(10, 2.75), dpi=130, layout="constrained")
    panels = draw_intersects, draw_contact, draw_raycast, draw_sweep
    for ax, draw in zip(figure.subplots(1, len(panels)), panels, strict=True):
        draw(ax)
        ax.set(xlim=(-5.1, 5.1), ylim=(-5.1, 5.1))
        ax.set_title(draw.__name__.removeprefix("draw_"), family="monospace")
        ax.set_axis_off()
    figure.savefig(HERE / "overview.png")


if __name__ == "__main__":
    main()
