"""Declare a row, time its entrants in turn, and check that their answers agree.

A row is a function that sets up its data and returns a `Race`, or a `Figure` where the target
is a limit and not a ratio. It is called only if it is selected::

    @row("sorting: 1,000 numbers", target=2)
    def numbers():
        values = np.random.default_rng(0).random(1000)
        return Race(lambda: np.sort(values), {"Python": lambda: sorted(values)}, items=1000)
"""

import math
import timeit
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

FEWEST_ROUNDS = 3
MOST_ROUNDS = 40
SAMPLES_IN_BUDGET = 100


class Disagreement(Exception):
    """Two entrants gave different answers, so their times say nothing."""


def require(condition, complaint):
    if not condition:
        raise Disagreement(complaint)


def equal(ours, theirs):
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    require(ours.shape == theirs.shape, f"shapes {ours.shape} and {theirs.shape}")
    require(np.array_equal(ours, theirs), f"{np.sum(ours != theirs)} of {ours.size} differ")


def within(tolerance):
    """A check that two arrays of numbers differ by no more than `tolerance`."""

    def check(ours, theirs):
        equal(np.shape(ours), np.shape(theirs))
        wrong = ~np.isclose(ours, theirs, rtol=0, atol=tolerance)
        require(not wrong.any(), f"{wrong.sum()} of {wrong.size} differ by over {tolerance}")

    return check


def mostly_within(tolerance):
    """For a peer in float32 or with a slop: one answer in a hundred may be a close call."""

    def check(ours, theirs):
        equal(np.shape(ours), np.shape(theirs))
        wrong = ~np.isclose(ours, theirs, rtol=0, atol=tolerance)
        require(wrong.mean() <= 0.01, f"{wrong.sum()} of {wrong.size} differ by over {tolerance}")

    return check


@dataclass
class Entrant:
    """One way to do a row's work. A bare function serves where the defaults do."""

    run: Callable[[], Any]
    read: Callable[[Any], Any] = lambda result: result  # result to comparable answer; not timed
    items: int | None = None  # where it is not the race's: a slow peer gets the first few only
    check: Callable[[Any, Any], None] | None = None  # where it is not the race's


@dataclass
class Race:
    """Us and the peers on the same work. Times are reported for one of its `items`."""

    ours: Entrant | Callable[[], Any]
    peers: dict[str, Entrant | Callable[[], Any]]
    items: int = 1
    check: Callable[[Any, Any], None] = equal
    # Further peers, for which a user would have to write C or tune a Numba loop.
    native: dict[str, Entrant | Callable[[], Any]] = field(default_factory=dict)
    # False where the entrants are sizes of one job: in turns, the large would leave the small cold.
    in_turns: bool = True


@dataclass
class Figure:
    """A measurement of ours alone, which may be at most the row's target."""

    value: float
    unit: str


@dataclass
class Row:
    name: str
    target: float | None  # of a race: the least that the fastest peer's time over ours may be
    function: Callable[..., Race | Figure]
    arguments: tuple = ()
    has_native_peers: bool = True


@dataclass
class Result:
    name: str
    target: float | None
    ours: float | None = None
    unit: str = "s"
    peers: dict[str, float] = field(default_factory=dict)
    disagreement: str | None = None

    @property
    def fastest_peer(self):
        return min(self.peers, key=self.peers.get, default=None)

    @property
    def ratio(self):
        return self.peers[self.fastest_peer] / self.ours if self.peers else None

    @property
    def met(self):
        if self.disagreement:
            return False
        if self.target is None:
            return None
        return self.ratio >= self.target if self.peers else self.ours <= self.target


ROWS: list[Row] = []


def row(name, target, *arguments, python_target=None):
    """Register a function as a row. Stack it to call one function with several `arguments`.

    With a `python_target` there is a second row, which leaves out the race's native peers.
    """

    def register(function):
        # Stacked decorators run from the bottom up; keep the rows in the order they are read.
        place = len(ROWS) - sum(other.function is function for other in ROWS)
        ROWS.insert(place, Row(name, target, function, arguments))
        if python_target is not None:
            second = Row(f"{name}, against Python peers", python_target, function, arguments, False)
            ROWS.insert(place + 1, second)
        return function

    return register


def calls(expression, cases, read=list, **names):
    """An entrant that evaluates `expression`, such as "{0}.colliderect({1})", on each case.

    The loop is unrolled and every name is a local, because a plain Python loop would add half as
    much again to the cheapest calls and pull every ratio towards 1.
    """
    unrolled = math.gcd(len(cases), 10)
    width = len(cases[0])
    slots = [[f"_{i}_{j}" for j in range(width)] for i in range(unrolled)]
    source = (
        f"def run(_chunks, {', '.join(names)}):\n"
        f"    for {', '.join(chain(*slots))}, in _chunks:\n"
        + "".join(f"        {expression.format(*slot)}\n" for slot in slots)
        + f"def answers(_cases, {', '.join(names)}):\n"
        f"    return [{expression.format(*slots[0])} for {', '.join(slots[0])}, in _cases]\n"
    )
    made = {}
    exec(source, made)
    chunks = [tuple(chain(*cases[i : i + unrolled])) for i in range(0, len(cases), unrolled)]
    return Entrant(
        run=lambda: made["run"](chunks, **names),
        read=lambda _: read(made["answers"](cases, **names)),
        items=len(cases),
    )


def best_times(functions, seconds):
    """The best time of each function. They take turns, so that a busy spell slows all alike."""
    timers = [timeit.Timer(function) for function in functions]
    best = [timer.timeit(1) for timer in timers]
    repeats = [math.ceil(seconds / SAMPLES_IN_BUDGET / time) for time in best]
    one_round = sum(time * repeat for time, repeat in zip(best, repeats, strict=True))
    rounds = min(max(round(seconds / one_round), FEWEST_ROUNDS), MOST_ROUNDS)
    for _ in range(rounds - 1):
        for i, (timer, repeat) in enumerate(zip(timers, repeats, strict=True)):
            best[i] = min(best[i], timer.timeit(repeat) / repeat)
    return best


def run_race(race, seconds):
    """Our time for one item, and each peer's. The run that is checked is also the warm-up."""
    entrants = [
        each if isinstance(each, Entrant) else Entrant(each)
        for each in (race.ours, *race.peers.values())
    ]
    counts = [each.items or race.items for each in entrants]
    ours, *answers = (each.read(each.run()) for each in entrants)
    for name, peer, count, answer in zip(
        race.peers, entrants[1:], counts[1:], answers, strict=True
    ):
        try:
            (peer.check or race.check)(ours[:count] if count < counts[0] else ours, answer)
        except Disagreement as difference:
            raise Disagreement(f"{name}: {difference}") from None
    if race.in_turns:
        times = best_times([each.run for each in entrants], seconds)
    else:
        times = [best_times([each.run], seconds / len(entrants))[0] for each in entrants]
    our_time, *peer_times = (time / count for time, count in zip(times, counts, strict=True))
    return our_time, dict(zip(race.peers, peer_times, strict=True))


def measure(row, seconds):
    try:
        work = row.function(*row.arguments)
        if isinstance(work, Figure):
            return Result(row.name, row.target, float(work.value), work.unit)
        if row.has_native_peers:
            work.peers = work.peers | work.native
        ours, peers = run_race(work, seconds)
    except Disagreement as difference:
        return Result(row.name, row.target, disagreement=str(difference))
    return Result(row.name, row.target if peers else None, ours, peers=peers)
