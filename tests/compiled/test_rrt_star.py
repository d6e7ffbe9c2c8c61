"""The example's paths are checked against the map's cells by shapely."""

import runpy
from pathlib import Path

import numpy as np
import shapely

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "rrt_star.py"))


def test_the_path_is_free_and_gets_shorter(capsys):
    office, start, goal = EXAMPLE["make_office"](), EXAMPLE["START"], EXAMPLE["GOAL"]
    y, x = np.nonzero(office.cells) * np.array(EXAMPLE["CELL"])
    cells = shapely.box(x, y, x + EXAMPLE["CELL"], y + EXAMPLE["CELL"])
    assert EXAMPLE["plan"](office, start, goal, 10) is None
    lengths = []
    for samples in (3000, 6000):
        path = EXAMPLE["plan"](office, start, goal, samples)
        assert (path[0], path[-1]) == (start, goal)
        line = shapely.LineString(path)
        assert shapely.distance(cells, line).min() > EXAMPLE["RADIUS"]
        lengths.append(line.length)
    assert lengths[1] < lengths[0]

    EXAMPLE["main"](samples=6000)
    assert f"a path of {lengths[1]:.2f} m" in capsys.readouterr().out
