"""Memory and Ctrl-C. Each test runs in a process of its own, to be measured or signalled."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and POSIX signals")

PRELUDE = """
import functools, signal
import numpy as np
from collide import *

rng = np.random.default_rng(0)

def peak_bytes():
    return 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def output_of(script):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(script)],
        capture_output=True,
        text=True,
        timeout=900,  # only against a hang: a busy machine must not fail a test
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_too_many_pairs_is_a_memory_error():
    assert "max_pairs" in output_of("""
        try:
            pairs(Circles(np.ones((200_000, 3))))
        except MemoryError as error:
            print(error)
    """)


@pytest.mark.measures_memory
def test_pairs_takes_at_most_150_bytes_a_shape():
    used = output_of("""
        fields = rng.random((1_000_000, 5))
        fields *= (2500, 2500, 2.5, 2.5, 7)
        fields += (0, 0, 0.5, 0.5, 0)
        before = peak_bytes()
        found = pairs(OBBs(fields))
        print(peak_bytes() - before - found.nbytes)
    """)
    assert 0 < int(used) <= 150_000_000


@pytest.mark.measures_memory
def test_memory_stays_flat_over_ten_million_adds_and_removes():
    growth = output_of("""
        world = World()
        world.add(Rect(0, 0, 9, 9), static=True)
        balls = Circles(*rng.uniform(0, 900, (2, 1950)), 1)
        stars = Polygon([(0, 0), (2, 0), (1, 1), (2, 2), (0, 2)]).at(x=np.arange(50) * 3.0)
        old = []
        for turn in range(5000):
            new = np.r_[world.add(balls, static=turn % 3 == 0), world.add(stars, y=turn % 7)]
            world.remove(old)
            old = new
            if turn % 20 == 0:
                world.step()
                world.sweep(Circle(0, -5, 1), (9, 50))
            if turn == 500:
                before = peak_bytes()
        print(peak_bytes() - before)
    """)
    assert int(growth) < 2_000_000


SLOW_SCENES = """
# Nested corners: every box overlaps every other, and no shape touches another.
def corners(*shape):
    sizes = np.linspace(1, 2, np.prod(shape)).reshape(*shape, 1, 1)
    return Polygons(sizes * [(-1, 1), (1, 1), (1, -1), (1, 1)])

def world_of(shapes):
    world = World()
    world.add(shapes)
    return world

ways = np.broadcast_to([9.0, 9.0], (10_000_000, 2))
balls = Compound([Circle(5, 5, 1)] * 2000)
posts = Compound(Circles(1, np.linspace(1, 1.01, 50_000), 0.001))
"""

# Left alone, each would outlast the 30 s of processor time after which SIGPROF ends the process.
LONG_CALLS = {
    "pairs": "pairs, corners(100_000)",
    "pairs in scenes": "pairs, corners(100, 4000)",
    "raycast": "raycast, Compound(corners(2000)), (0, 0), ways",
    "sweep": "sweep, Circle(0, 0, 1), ways, balls",
    "one turning sweep": "sweep, Segment(0, 0, 1.4, 0), (0, 0), posts, turn=1e4, pivot=(0, 0)",
    "one contact": "contact, *[Compound([Circle(0, 0, 1)] * 50_000)] * 2",
    "scan": "scan, Compound(corners(2000)), np.zeros(100_000), 0, 0, np.linspace(0, 1.5, 500)",
    "world step": "world_of(corners(100_000)).step",
    "world rays": "world_of(corners(2000)).raycast, (0, 0), ways",
}


@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_ctrl_c_interrupts_a_long_call(call):
    """The second call also shows that the first one left no lock held."""
    script = f"""
        call = functools.partial({call})
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_PROF, 30)
        for workers in (1, 2):
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            try:
                call(workers=workers)
            except KeyboardInterrupt:
                print("interrupted")
    """
    assert output_of(SLOW_SCENES + textwrap.dedent(script)).split() == ["interrupted"] * 2


SLOW_SINGLE_CALLS = """
import time

# Two rings with every edge about as far from the other as the nearest, and fans of long spikes.
ring, dot = Polyline(Polygon.regular(0, 0, 9, 100_000).vertices), Polygon.regular(0, 0, 1e-9, 9000)
turns = np.linspace(0, 6, 200_000)
spikes = Polygon(np.c_[np.cos(turns), np.sin(turns)] * np.resize([9, 1e-3], 200_000)[:, None])
cloud = rng.random((3_000_000, 2))
large = Polygon(np.c_[np.arange(2_000_000), rng.random(2_000_000) + np.arange(2_000_000) % 2])
balls = Compound([Circle(0, 0, 1)] * 50_000)
calls = {
    "distance": lambda: distance(ring, dot),
    "closest_points": lambda: closest_points(ring, dot),
    "contains": lambda: contains(spikes, spikes),
    "intersects": lambda: intersects(balls, balls.at(1.5, 1.5)),
    "convex_parts": lambda: large.convex_parts(),
    "hull": lambda: Polygon.hull(cloud),
    "area": lambda: spikes.area,
    "round area": lambda: Compound(Circles(cloud[:5000, 0], 0, 1)).area,
    "nms": lambda: nms(Circles(*cloud[:50_000].T, 1), cloud[:50_000, 0], 1),
    "nearest": lambda: nearest(Points(cloud), k=8),
    "placed rows": lambda: large.at(angle=np.linspace(0, 1, 100_000)).bounds,
    "rows on threads": lambda: distance(ring, dot.at(x=np.zeros(2000)), workers=2),
}
signal.signal(signal.SIGALRM, signal.default_int_handler)
for name, call in calls.items():
    start = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        call()
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(name, "finished")
    except KeyboardInterrupt:
        if time.process_time() - start > 1:
            print(name, "ran on")
"""


def test_ctrl_c_interrupts_one_long_pair_or_shape():
    assert output_of(SLOW_SINGLE_CALLS) == ""
