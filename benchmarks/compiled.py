"""Our queries inside Numba's loops."""

import numba
import numpy as np
from numba import njit, prange

from benchmarks import numba_loops, vector_loops
from benchmarks.harness import Entrant, Figure, Race, best_times, calls, equal, row
from collide import Circle, Circles, Compound, Segment, intersects

CALLS = 20_000
SECONDS = 0.3


@njit(cache=True)
def circles_meet(a, b):
    hits = np.empty(len(a), np.bool_)
    for i in range(len(a)):
        hits[i] = intersects(Circle(a[i, 0], a[i, 1], a[i, 2]), Circle(b[i, 0], b[i, 1], b[i, 2]))
    return hits


@row("compiled: making and testing two circles", 5)
def two_circles():
    a, b = np.random.default_rng(1).random((2, CALLS, 3)) * (3, 3, 1)
    equal(circles_meet(a, b), numba_loops.circles_meet(a, b))
    [seconds] = best_times([lambda: circles_meet(a, b)], SECONDS)
    return Figure(seconds / CALLS * 1e9, "ns")


def blocked_edges(scene, edges):
    hits = np.empty(len(edges), np.bool_)
    for i in prange(len(edges)):
        hits[i] = intersects(Segment(edges[i, 0], edges[i, 1], edges[i, 2], edges[i, 3]), scene)
    return hits


on_one_thread, on_all_threads = njit(blocked_edges), njit(blocked_edges, parallel=True)


def forest(count, edges=CALLS):
    """Discs that cover a fifth of a square, and a planner's edges, up to two discs long."""
    rng, side = np.random.default_rng(1), np.sqrt(count) * 4
    discs = np.c_[rng.uniform(0, side, (count, 2)), rng.uniform(0.5, 1.5, count)]
    starts, angles = rng.uniform(0, side, (edges, 2)), rng.uniform(0, 2 * np.pi, edges)
    steps = np.c_[np.cos(angles), np.sin(angles)] * rng.uniform(0, 4, (edges, 1))
    return discs, np.c_[starts, starts + steps]


@row("compiled: an edge against 60 discs", 2, python_target=2)
def few_discs():
    discs, edges = forest(60)
    scene = Compound(Circles(discs))
    by_hand = {"Numba": lambda: numba_loops.edges_meet_discs(edges, discs)}
    tuned = {"Numba, vectorised": lambda: vector_loops.edges_meet_discs(edges, discs)}
    return Race(lambda: on_one_thread(scene, edges), by_hand, CALLS, native=tuned)


def checked_in_forest(count):
    discs, edges = forest(count)
    scene = Compound(Circles(discs))
    expected = numba_loops.edges_meet_discs(edges, discs)
    return Entrant(lambda: on_one_thread(scene, edges), read=lambda hits: hits == expected)


@row("compiled: an edge against 10,000 discs", 1 / 3)
def many_discs():
    few = {"ourselves, 60 discs": checked_in_forest(60)}
    return Race(checked_in_forest(10_000), few, CALLS, in_turns=False)


@njit(cache=True)
def ignore(argument):
    return 0


@row("compiled: passing a shape in, beyond passing a number", 1000)
def passing():
    scene = Compound(Circles(forest(1000)[0]))
    entrants = [calls("ignore({0})", [(each,)] * 1000, ignore=ignore) for each in (scene, 1.0)]
    ignore(scene), ignore(1.0)
    with_shape, with_number = best_times([each.run for each in entrants], SECONDS)
    return Figure((with_shape - with_number) / 1000 * 1e9, "ns")


@row("compiled: prange on two cores", 1.6)
def two_cores():
    discs, edges = forest(1000, edges=400_000)
    scene = Compound(Circles(discs))
    numba.set_num_threads(min(2, numba.config.NUMBA_NUM_THREADS))
    alone = {"ourselves, one thread": lambda: on_one_thread(scene, edges)}
    return Race(lambda: on_all_threads(scene, edges), alone, len(edges))
