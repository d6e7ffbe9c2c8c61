"""Each example runs at a small size, and reports what it should."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import collide

EXAMPLES = Path(__file__).parents[2] / "examples"


def load(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


@pytest.fixture
def run(capsys):
    """Calls an example's `main`, and returns what it printed."""

    def run(name, **arguments):
        load(name)["main"](**arguments)
        return capsys.readouterr().out

    return run


def numbers(sentence, output):
    """The numbers that stand in `output` where `sentence` has a #."""
    found = re.search(re.escape(sentence).replace(r"\#", r"(\d[\d,]*(?:\.\d+)?)"), output)
    assert found, f"{sentence!r} is not in {output!r}"
    return [float(text.replace(",", "")) for text in found.groups()]


def test_agents_push_each_other_apart(run):
    output = run("agents", count=2000, steps=20)
    collisions, first_depth = numbers("First step: # collisions, # deep", output)
    _, last_depth = numbers("Last step: # collisions, # deep", output)
    assert 1400 < collisions < 1900  # The density predicts 0.83 for each agent.
    assert last_depth < first_depth / 3


def test_cars_stay_on_the_road(run):
    output = run("road", count=300, steps=100)
    [started] = numbers("# of 300 random cars start", output)
    assert 100 < started < 250
    assert numbers("# moves were refused", output)[0] > 0
    assert numbers("# cars end on the road", output) == [started]
    assert numbers("The closest is # m", output)[0] < 1


def test_the_cone_hits_its_share_of_the_crowd_and_clears_it(run):
    output = run("attack_cone")
    hit, squarely = numbers("# of 2,000 are hit, # of them squarely", output)
    assert 0 < squarely < hit
    assert hit == pytest.approx(2000 * 68 / 40**2, rel=0.25)  # The grown cone's area is 68.
    assert numbers("# more are within", output)[0] > 0
    assert numbers("m, # overlap it", output) == [0]


def test_the_fleet_roams_a_closed_maze(run):
    output = run("lidar", robots=10, steps=40, rooms=5)
    tiles = 11 * 11 - 25 - 24  # Less the rooms, and the doors of a tree that links them.
    assert numbers("# rays among # tiles", output) == [10 * 40 * 360, tiles]
    driven, stuck = numbers("drove # m on average, and # ended in a wall", output)
    assert driven > 5
    assert stuck == 0
    assert numbers("# rays get out", output) == [0]


def test_the_robot_tours_its_map(run, tmp_path):
    output = run("robot", picture=tmp_path / "robot.png")
    driven, nearest = numbers("drove # m, and came no nearer than # m", output)
    assert driven > 20
    assert nearest > 0
    assert (tmp_path / "robot.png").read_bytes().startswith(b"\x89PNG")


def test_the_planner_finds_safe_and_unsafe_trajectories(run):
    assert 0 < numbers("# of 128 trajectories are safe", run("planner"))[0] < 128


def test_the_planner_finds_the_first_collision():
    planner = load("planner")
    x = np.arange(10.0)
    candidates = np.stack([np.broadcast_arrays(x, y, 1, 1, 0) for y in (0, 3, x)]).swapaxes(1, 2)
    oncoming = np.stack(np.broadcast_arrays(12 - x, 0, 1, 1, 0), axis=-1)[None]
    road = collide.Rect(-1, -4, 20, 8)
    assert planner["first_collisions"](candidates, oncoming, road).tolist() == [6, -1, 4]


def test_packing_shrinks_without_overlap(run):
    output = run("packing", count=36, moves=30_000)
    before, _ = numbers("Before: # high, with # overlaps", output)
    after, overlaps = numbers("After: # high, with # overlaps", output)
    assert after < 0.75 * before
    assert overlaps == 0


def test_the_cocos_port(run):
    assert run("cocos_port").splitlines() == [
        "The sword's box hits: slime, bat",
        "Its blade hits: slime",
        "A fast bullet hits: golem",
        "The way north is clear",
        "The way west is blocked",
    ]


@pytest.fixture
def pygame(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    return pytest.importorskip("pygame")


def test_the_game_plays_itself_and_saves_a_screenshot(run, pygame, tmp_path):
    picture = tmp_path / "game.png"
    output = run("game", arguments=["--auto", "300", "--screenshot", str(picture)])
    left, shot, blasted = numbers("# rocks left, # shot, # blasted", output)
    assert shot > 0
    assert blasted > 0
    assert left + shot + blasted == 14
    assert pygame.image.load(picture).get_at((5, 5)) == pygame.Color("slategray")


def test_the_game_reads_the_keys_until_it_is_closed(run, pygame, monkeypatch):
    events = iter([[], [], [pygame.Event(pygame.QUIT)]])
    monkeypatch.setattr(pygame.event, "get", lambda: next(events))
    assert numbers("# rocks left, # shot", run("game", arguments=[])) == [14, 0]


def test_nothing_in_the_game_gets_through_a_wall(pygame):
    example = load("game")
    game, screen = example["Game"](), collide.Rect(0, 0, *example["SIZE"])
    walls = collide.Compound([*example["WALLS"], collide.Polygon(example["RAMP"])])
    scraped = False
    for frame in range(600):
        game.update(*example["autopilot"](frame))
        for id_ in [game.ship, *game.rocks]:
            body = game.world.shape(id_)
            assert collide.contains(screen, body)
            touch = collide.contact(walls, body)
            assert touch is None or touch.depth < 1e-9
        assert all(collide.contains(screen, tuple(position)) for position, _ in game.bullets)
        scraped |= collide.distance(walls, game.world.shape(game.ship)) < 1e-6
    assert scraped


def test_the_platformer_plays_itself_and_saves_a_screenshot(run, pygame, tmp_path):
    picture = tmp_path / "platformer.png"
    output = run("platformer", arguments=["--auto", "40", "--screenshot", str(picture)])
    assert numbers("# coins left", output) == [11]
    assert pygame.image.load(picture).get_at((180, 400)) == pygame.Color("tomato")


def test_the_platformer_reads_the_keys_until_it_is_closed(run, pygame, monkeypatch):
    events = iter([[], [], [pygame.Event(pygame.QUIT)]])
    monkeypatch.setattr(pygame.event, "get", lambda: next(events))
    assert numbers("# coins left", run("platformer", arguments=[])) == [12]


def test_the_platformer_climbs_crouches_rides_and_digs(pygame):
    example = load("platformer")
    game = example["Game"](collide.load_tiled(EXAMPLES / "platformer.tmx"))
    world = game.world
    earth = world.shape(game.earth).area
    for keys in example["autopilot"]():
        game.update(keys)
        assert not world.query(world.shape(game.hero), example["SOLID"], touching=False).size
    assert world.pose(game.hero) == pytest.approx((909, 240, 0))  # behind the earth, upstairs
    assert len(game.coins) == 6
    assert world.shape(game.earth).area < earth - 96 * 34


def test_the_platformer_crouches_until_there_is_room_drops_and_is_crushed(pygame):
    example = load("platformer")
    game, keys = example["Game"](collide.load_tiled(EXAMPLES / "platformer.tmx")), example["Keys"]

    def bounds_after(x, y, *presses):
        game.world.move(game.hero, x, y)
        for pressed in presses:
            game.update(pressed)
        return game.world.shape(game.hero).bounds

    assert bounds_after(840, 384, keys(down=True), keys()) == (832, 364, 848, 384)
    assert bounds_after(96, 144, keys(), keys(down=True), *[keys()] * 30)[3] == 240
    assert bounds_after(650, 432, *[keys()] * 330) == (52, 374, 68, 408)  # back at the start
