"""Nothing leaks, and an allocation that fails is a MemoryError that leaves all as it was."""

import ctypes
import gc
import pickle
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest
from support.fixed_scene import TOPICS, Scene, as_bytes
from support.generators import seeded

import collide
from collide import OBB, Circle, Circles, Compound, Intersection2D, Points, Polygon, Rect, World
from collide._core import ration_allocations

MALLINFO = getattr(ctypes.CDLL(None), "mallinfo2", None) if sys.platform == "linux" else None


class HeapInfo(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def bytes_in_use():
    """In glibc's heap, exactly, and in Python's own, at the least size of a block."""
    if MALLINFO is None:
        pytest.skip("needs glibc 2.33 or newer")
    gc.collect()
    MALLINFO.restype = HeapInfo
    counts = MALLINFO().counts
    return counts[4] + counts[7] + 16 * sys.getallocatedblocks()  # mapped, and in arenas


def growth_over(job, times):
    job()  # caches fill the first time
    before = bytes_in_use()
    for _ in range(times):
        job()
    return bytes_in_use() - before


@pytest.mark.measures_memory
@pytest.mark.parametrize("make", [object, lambda: Polygon.regular(0, 0, 1, 9)])
def test_a_leak_would_be_seen(make):
    kept = []
    assert growth_over(lambda: kept.append(make()), 10_000) > 100_000


@pytest.mark.measures_memory
def test_nothing_leaks_over_ten_million_calls():
    ring = [(0.0, 0.0), (2.0, 0.0), (2.0, 2.0), (0.0, 2.0)]
    box, ball, polygon, world = OBB(0, 0, 2, 1, 0.3), Circle(1, 1, 1), Polygon(ring), World()
    mover, _ = world.add([ball, Rect(5, 0, 1, 1)]).tolist()
    calls = [
        (collide.intersects, box, ball),
        (collide.contains, polygon, (1.0, 1.0)),
        (collide.closest_points, box, ball),
        (collide.contact, box, ball),
        (collide.raycast, polygon, (-1.0, 1.0), (1.0, 0.0)),
        (collide.sweep, ball, (9.0, 0.0), Rect(5, 0, 1, 1)),
        (polygon.at, 1.0, 2.0, 3.0),
        (Intersection2D.rectPolygon, (0, 0, 1, 1), ring),
        (world.move, mover, 0.0, 0.5),
        (world.query, box),
    ]

    def thousand_calls():
        for function, *arguments in calls:
            for _ in range(100):
                function(*arguments)

    references = [sys.getrefcount(value) for value in (box, ball, polygon, ring, world)]
    assert growth_over(thousand_calls, 10_000) < 100_000
    assert [sys.getrefcount(value) for value in (box, ball, polygon, ring, world)] == references


@contextmanager
def failing_after(count):
    ration_allocations(count)
    try:
        yield
    finally:
        ration_allocations(None)


def allocations_of(job):
    with failing_after(10**12):
        job()
        return 10**12 - ration_allocations(None)


def places_to_fail(job, most=60):
    """All of the job's allocations, or a random choice of them."""
    count = allocations_of(job)
    assert count > 0
    return seeded("failures").permutation(count)[:most].tolist()


@pytest.mark.parametrize("topic", TOPICS)
def test_a_failed_allocation_spoils_no_shape(topic):
    expected = as_bytes(Scene(on_grid=True, rows=8).answers(topic))
    fresh = Scene(on_grid=True, rows=8)
    for place in places_to_fail(lambda: fresh.answers(topic), 12):
        scene = Scene(on_grid=True, rows=8)
        with failing_after(place), pytest.raises(MemoryError, match="cannot allocate"):
            scene.answers(topic)
        assert as_bytes(scene.answers(topic)) == expected


RING = Polygon.regular(0, 0, 9, 80).vertices * seeded("ring").uniform(0.5, 1, (80, 1))
TANGLE = seeded("tangle").uniform(0, 9, (12, 2))
XY = seeded("crowd").uniform(-10, 10, (3000, 2))
BALLS = Circles(*XY[:300].T, 0.3)
ELL = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]
# Each starts from nothing, so that it builds its indexes every time.
JOBS = {
    "compound": lambda: Compound([Compound([Polygon(ELL)]), Polygon(RING, [ELL])]).at(1, 2, 3, 4),
    "hull": lambda: Polygon.hull(XY),
    "pieces": lambda: Polygon(TANGLE, [RING]).convex_parts(4),
    "raster": lambda: collide.contains(Polygon(RING), Points(XY)),
    "contains": lambda: collide.contains(Polygon(RING), Polygon(ELL).at(*XY[:9].T)),
    "interiors": lambda: collide.intersects(Polygon(TANGLE), Polygon(TANGLE), touching=False),
    "contact": lambda: collide.contact(Polygon(RING), Polygon(ELL)),
    "rays": lambda: collide.raycast(Compound(BALLS), XY, XY[::-1]),
    "fan": lambda: collide.raycast(Compound(BALLS), (20, 0), XY),
    "scan": lambda: (
        collide.scan(BALLS, 0, 0, 0, []),  # so that the beams of the last run are not kept
        collide.scan([Polygon(RING).at(30), *BALLS[:40]], *XY[:9].T, 0, XY[:50, 0]),
    ),
    "sweep": lambda: collide.sweep(Polygon(ELL).at(12), (-9, 0), Polygon(RING)),
    "turn": lambda: collide.sweep(Polygon(ELL).at(12), (-9, 0), Polygon(RING), turn=1, pivot=XY[0]),
    "pairs": lambda: collide.pairs(Circles(*XY.T, abs(XY[::-1, 0]) ** 4 / 1e4)),
    "polygon pairs": lambda: collide.pairs(Polygon(ELL).at(*XY[:40].T), BALLS),
    "threads": lambda: collide.distance(Points(XY[:, None]), BALLS[:60], workers=2),
    "areas": lambda: collide.iou(Compound([Polygon(TANGLE), Polygon(ELL)]), Polygon(RING * 2)),
    "long outline": lambda: Polygon.regular(0, 0, 1, 200).area,
    "round areas": lambda: collide.iou(Compound(BALLS[:30]), Polygon(ELL)),
    "heap": lambda: Compound(OBB(0, 0, 4, 1, 0).at(angle=XY[:9, 0])).area,
    "union": lambda: collide.contains(Compound([Polygon(TANGLE), Polygon(ELL)]), Polygon(TANGLE)),
    "depth": lambda: collide.signed_distance(Polygon(RING), BALLS[:9]),
    "nearest": lambda: (collide.nearest(BALLS, k=2), collide.nearest([Polygon(RING), *BALLS[:9]])),
    "nms": lambda: collide.nms(Polygon(ELL).at(*XY[:20].T), XY[:20, 0], 0.1),
    "cocos": lambda: Intersection2D.polygonPolygon(RING, ELL),
    "saved world": lambda: pickle.loads(pickle.dumps(small_world().copy())).step(),
}


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_each_allocation_may_fail(job):
    for place in places_to_fail(job, 400):
        with failing_after(place), pytest.raises(MemoryError):
            job()


@pytest.mark.measures_memory
@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_nothing_leaks_whether_or_not_an_allocation_fails(job):
    places = places_to_fail(job)

    def fail_in_turn():
        job()
        for place in places:
            with failing_after(place), suppress(MemoryError):
                job()

    # A leak shows in every round. The allocator's own caches show in the first few.
    assert any(growth_over(fail_in_turn, 2) < 200 for _ in range(10))


def small_world():
    world = World()
    world.add(BALLS[:14], static=True)
    world.add([Polygon(ELL), Circle(0, 0, 3)])
    return world


WORLD_CALLS = {
    "add one": lambda world: world.add(Polygon(RING)),
    "add many": lambda world: world.add(Polygon(ELL).at(*XY[:40].T)),
    "move one": lambda world: (world.move(14, 5, 5, 1), world.pairs()),
    "move many": lambda world: (world.move(world.ids, *XY[:16].T, 1), world.pairs()),
    "remove": lambda world: (world.remove(world.ids[:15]), world.pairs()),
    "reshape": lambda world: world.reshape([3, 14], Polygon(RING)),
    "move after a copy": lambda world: (world.copy(), world.move(world.ids, *XY[:16].T, 1)),
    "remove after a copy": lambda world: (world.copy(), world.remove(world.ids[:15])),
    "regroup after a copy": lambda world: (world.copy(), world.regroup(world.ids, mask=2)),
    "step": lambda world: world.step(),
    "slide": lambda world: world.slide(14, (9, 2)),
    "query": lambda world: world.query(BALLS),
    "nearest": lambda world: world.nearest(BALLS[:3], 4),
    "rays": lambda world: world.raycast_all((0, 0), XY[:200]),
    "sweep": lambda world: world.sweep(Polygon(ELL).at(20), (-30, 0)),
}


def all_about(world):
    poses = world.pose(world.ids)
    return as_bytes([world.ids, poses, world.pairs(), world.query(BALLS), *world.step()])


@pytest.mark.parametrize("call", WORLD_CALLS.values(), ids=WORLD_CALLS)
def test_a_failed_allocation_leaves_a_world_whole(call):
    """It is as it was, or, if the change was made and only a later query failed, as it would be."""
    changed = small_world()
    places = places_to_fail(lambda: call(changed), 400)
    allowed = {all_about(small_world()), all_about(changed)}
    for place in places:
        world = small_world()
        with failing_after(place), pytest.raises(MemoryError):
            call(world)
        assert all_about(world) in allowed


@pytest.mark.measures_memory
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and RLIMIT_AS")
def test_running_out_of_real_memory():
    script = """if True:
        import resource
        import numpy as np
        from collide import *
        crowd = Circles(np.arange(3e6), 0, 1)
        ring = np.broadcast_to([1.0, 2.0], (40_000_000, 2))
        world = World()
        used = 4096 * int(open("/proc/self/statm").read().split()[0])
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**25, used + 2**25))
        for job, given in [(pairs, crowd), (Compound, crowd), (world.add, crowd), (Polygon, ring)]:
            try:
                job(given)
            except MemoryError:
                print("refused")
        print(len(world), len(pairs(crowd[:10])))
    """
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == [*["refused"] * 4, "0", "17"]
