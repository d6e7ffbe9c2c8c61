"""A fixed slice of what `make fuzz` runs, and that it sees faults."""

import math
import os
import time

import numpy as np
import pytest
from fuzz.case import Caller, Fault
from fuzz.targets import TARGETS, run_case
from fuzz.watcher import Watcher
from support.body_files import document, loaded

from collide import RayHit, World


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.__name__)
def test_the_first_cases_find_no_fault(target):
    for seed in range(TARGETS.index(target), 100 * len(TARGETS), len(TARGETS)):
        run_case(seed)


@pytest.mark.parametrize(
    "result",
    [
        math.nan,
        np.array([0, math.nan]),
        RayHit(-1, (0, 0), (1, 0), 0),
        RayHit(1, (math.inf, 0), (1, 0), 0),
        [RayHit(1, (0, 0), (1, 1), 0)],
    ],
    ids=repr,
)
def test_a_flawed_result_is_a_fault(result):
    with pytest.raises(Fault):
        Caller()(lambda: result)


def misbehave(seed):
    [lambda: os._exit(1), lambda: time.sleep(600), lambda: 1 / 0, lambda: None][seed]()


def test_the_watcher_outlives_a_crash_and_a_hang():
    watcher = Watcher(misbehave)
    faults = [watcher.fault_of(seed, 0.1 if seed == 1 else 600) for seed in range(4)]
    watcher.stop()
    assert faults == ["crashed", "no answer in 0.1 s", "raised ZeroDivisionError", None]


@pytest.mark.parametrize("key", ["objects", "next_id", "pairs"])
def test_a_saved_world_that_lacks_a_field(key):
    state = World().__reduce__()[2]
    del state[key]
    with pytest.raises(ValueError, match=f"lacks its {key}"):
        World().__setstate__(state)


@pytest.mark.parametrize("change", [{"next_id": 2**64}, {"pairs": [0, 2**64]}], ids=str)
def test_a_saved_world_with_an_id_past_64_bits(change):
    with pytest.raises(ValueError, match="saved world"):
        World().__setstate__(World().__reduce__()[2] | change)


def test_a_sprite_too_wide_for_a_float():
    with pytest.raises(ValueError, match="width is too large"):
        loaded(document("body_editor"))["hero"].shape(10**400, 1)
