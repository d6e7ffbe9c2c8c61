"""Work spread over a Dask cluster on loopback gives the one-process answer, bit for bit."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from dask.distributed import Client
from support.fixed_scene import Scene, as_bytes

import collide

ROOT = Path(__file__).parents[2]
EXAMPLE = runpy.run_path(str(ROOT / "examples" / "recordings.py"))


@pytest.fixture(scope="module")
def client():
    with EXAMPLE["local_cluster"]() as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("chunks", [(64, -1, -1), (299, 7, 2), (300, -1, -1)], ids=str)
def test_chunks_give_the_one_process_answer(client, chunks):
    expected = EXAMPLE["near_misses"](EXAMPLE["recorded"](np.arange(300), 60))
    boxes = EXAMPLE["recording"](300, 60, 100).rechunk(chunks)
    assert len(expected) > 100
    assert EXAMPLE["spread_near_misses"](client, boxes).tolist() == expected.tolist()


def test_the_one_process_answer_is_that_of_every_pair():
    boxes = EXAMPLE["recorded"](np.arange(40), 200)
    cars = collide.OBBs(boxes, where=np.isfinite(boxes).all(axis=-1))
    gaps = collide.distance(cars[:, :, None], cars[:, None])
    expected = [(*row, gaps[tuple(row)]) for row in np.argwhere(np.triu(gaps <= 0.5, 1))]
    assert not cars.where.all()
    assert EXAMPLE["near_misses"](boxes).tolist() == expected


def test_the_example_uses_the_cluster_that_it_is_given(client, capsys):
    EXAMPLE["main"](client.scheduler.address, frames=1500, cars=30)
    count = len(EXAMPLE["near_misses"](EXAMPLE["recorded"](np.arange(1500), 30)))
    assert capsys.readouterr().out.startswith(f"{count:,} near misses in 1,500 frames")


def test_shapes_arrays_worlds_and_results_travel(client):
    scene, world = Scene(on_grid=False), collide.World()
    world.add(scene.singles)
    for array in scene.arrays:
        found = client.submit(collide.contact, scene.outline, array).result()
        assert as_bytes(found) == as_bytes(collide.contact(scene.outline, array))
    assert np.array_equal(client.submit(collide.World.pairs, world).result(), world.pairs())
