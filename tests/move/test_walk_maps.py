"""World.walk under random input on real Tiled maps, judged by shapely."""

import random
from pathlib import Path

import pytest
from support.playtest import BODIES, MAPS, Level, judge, play, playtest

DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("name", MAPS)
def test_random_play_shows_no_fault(name, body, request):
    is_ours = (DATA / name).exists()
    folder = DATA if is_ours else request.getfixturevalue("reference") / "maps" / "tiled"
    faults, sights = playtest(folder, name, body, 2500)
    assert faults == dict.fromkeys(faults, 0)
    assert min(sights["at rest"], sights["on a moving platform"], sights["stopped by a wall"]) > 0


@pytest.mark.parametrize(
    ("fault", "tamper"),
    [
        ("in a wall", lambda film: film.end.__iadd__((0, 0.1))),
        ("outside the level", lambda film: film.end.__iadd__((0, 20))),
        ("creeping at rest", lambda film: film.end.__iadd__((1e-9, 0))),
        ("hopping on a slope", lambda film: film.floor.fill(-1)),
        ("stopped with a clear way", lambda film: film.motion.__imul__((2, 1))),
        ("stuck with no platform on it", lambda film: film.stuck.fill(True)),
    ],
)
def test_the_judge_sees_each_fault(fault, tamper):
    rng = random.Random(0)
    level = Level(DATA, "flips/map.tmx", rng)
    film = play(level, "box", 500, rng)
    tamper(film)
    assert judge(level, "box", film)[0][fault].any()
