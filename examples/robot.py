"""A robot that drives round an office by its lidar, on a ROS map. It saves a picture of its beams.

Run it with the path of another map's YAML file, and a free place on it: robot.py map.yaml X Y
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import collide
from collide import Circle

OFFICE = Path(__file__).with_name("office.yaml")
BEAMS = np.radians(np.linspace(-135, 135, 271))
RANGE = 8.0
RADIUS = 0.25
STEP = 0.05
SHARPEST_TURN = 0.08


def steering(ranges):
    """Turns towards the open space ahead, and away from walls that are near."""
    ahead = abs(BEAMS) < np.pi / 2
    pull = np.average(BEAMS[ahead], weights=ranges[ahead] ** 3)
    push = np.mean(np.sin(BEAMS) / ranges**2)
    return np.clip(0.03 * pull - 0.2 * push, -SHARPEST_TURN, SHARPEST_TURN)


def drive(walls, x, y, steps):
    """The robot's poses, as rows of x, y and heading."""
    poses, heading = [], 0.0
    for _ in range(steps):
        heading += steering(collide.scan(walls, x, y, heading, BEAMS, RANGE))
        dx, dy = STEP * np.cos(heading), STEP * np.sin(heading)
        if collide.sweep(Circle(x, y, RADIUS), (dx, dy), walls) is None:
            x, y = x + dx, y + dy
        poses.append((x, y, heading))
    return np.array(poses)


def save_picture(walls, poses, path):
    figure = Figure(figsize=(9, 6), dpi=90, layout="constrained")
    ax = figure.subplots()
    x, y, heading = poses[-1]
    ranges = collide.scan(walls, x, y, heading, BEAMS, RANGE)
    ends_x, ends_y = x + ranges * np.cos(heading + BEAMS), y + ranges * np.sin(heading + BEAMS)
    collide.plot.draw(walls, ax, color="0.25")
    collide.plot.draw(collide.Segments(x, y, ends_x, ends_y), ax, color="tomato", linewidth=0.4)
    ax.plot(poses[:, 0], poses[:, 1], color="royalblue")
    collide.plot.draw(Circle(x, y, RADIUS), ax, color="royalblue", alpha=1)
    ax.set_xlabel("metres")
    figure.savefig(path)


def main(map_file=OFFICE, x=2.0, y=1.5, steps=620, picture="robot.png"):
    walls = collide.load_occupancy_map(map_file)
    if collide.intersects(walls, Circle(x, y, RADIUS)):
        sys.exit(f"The robot does not fit at ({x}, {y})")
    poses = drive(walls, x, y, steps)
    driven = np.hypot(*np.diff(poses[:, :2], axis=0).T).sum()
    nearest = collide.distance(walls, collide.Circles(*poses[:, :2].T, RADIUS)).min()
    save_picture(walls, poses, picture)
    print(f"The robot drove {driven:.1f} m, and came no nearer than {nearest:.2f} m to a wall")
    print(f"Its path and its last scan are in {picture}")


if __name__ == "__main__":
    main(*sys.argv[1:2], *map(float, sys.argv[2:4]))
