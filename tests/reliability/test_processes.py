"""Forked children, threads that share shapes, and threads with little stack."""

import multiprocessing
import subprocess
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from support.fixed_scene import TOPICS, Scene, as_bytes
from support.generators import seeded

import collide
from collide import Circle, Circles, Compound, Points, Polygon

THREADS = 8


def threaded_answers():
    circles = Circles(*seeded("fork").uniform(0, 600, (2, 200_000)), 0.5)
    world = collide.World()
    world.add(circles)
    return as_bytes(
        [
            collide.distance(circles, circles[::-1], workers=4),
            collide.pairs(circles, workers=4),
            world.step(workers=4).began,
            world.raycast((300, 300), circles.bounds[:, :2], workers=4).index,
        ]
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a bare fork safe")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")  # about BLAS's threads
def test_a_forked_child_uses_threads_after_its_parent_did():
    expected = threaded_answers()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(threaded_answers).get(timeout=120) == expected


def at_once(job):
    """The results of the job on several threads that start it together."""
    barrier = threading.Barrier(THREADS)

    def run(number):
        barrier.wait()
        return job(number)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(run, range(THREADS)))


def star(rng):
    return Polygon(Polygon.regular(0, 0, 9, 600).vertices * rng.uniform(0.9, 1, (600, 1)))


def level(rng):
    return Compound(Circles(*rng.uniform(-9, 9, (2, 3000)), 0.05))


# Between them they build each thing that a shape keeps: tree, raster, cells, pieces and parts.
BUILDERS = {
    "points": lambda shape, xy: collide.contains(shape, Points(xy)),
    "gaps": lambda shape, xy: collide.distance(shape, Points(xy[:3000])),
    "rays": lambda shape, xy: collide.raycast(shape, 2 * xy[:6000], xy[6000:12000]).distance,
    "sweep": lambda shape, xy: collide.sweep(Circle(20, 0, 1), xy[:20] - (20, 0), shape).point,
    "contact": lambda shape, xy: collide.contact(shape, Circle(8.5, 0, 0.2)).depth,
    "parts": lambda shape, xy: len(getattr(shape, "parts", ())),
}


@pytest.mark.parametrize("make", [star, level])
@pytest.mark.parametrize("ask", BUILDERS.values(), ids=BUILDERS)
def test_threads_race_to_index_one_shape(make, ask):
    xy = seeded("race").uniform(-10, 10, (20_000, 2))
    rng = seeded("shape")
    for _ in range(5):
        original = Compound([make(rng), Circle(8.5, 0, 0.1)]) if make is level else make(rng)
        shared = original.at()  # a copy, with nothing built
        found = at_once(lambda _, shared=shared: as_bytes([ask(shared, xy)]))
        assert set(found) == {as_bytes([ask(original, xy)])}


def test_threads_ask_everything_of_one_scene():
    shared, own = Scene(on_grid=False, rows=20), Scene(on_grid=False, rows=20)
    for topic in TOPICS:
        found = at_once(lambda _, topic=topic: as_bytes(shared.answers(topic)))
        assert set(found) == {as_bytes(own.answers(topic))}, topic


def test_a_live_array_that_another_thread_spoils_is_answered_or_refused():
    """A query reads a row more than once, and must not trust that it is still the same."""
    clean = seeded("live").uniform(0, 1, (20_000, 6)) * (300, 300, 2, 2, 1, 1)
    rows, is_done = clean.copy(), threading.Event()

    def spoil():
        while not is_done.is_set():
            for value in (np.nan, 1e300, -np.inf, 1e40):
                rows[::997] = value
                rows[::997] = clean[::997]

    spoiler = threading.Thread(target=spoil)
    spoiler.start()
    try:
        for shapes in (collide.OBBs(rows[:, :5]), Circles(rows[:, :3]), Points(rows[:, :2])):
            for ask in (collide.pairs, Compound, collide.World().add) * 5:
                with suppress(ValueError, MemoryError):
                    ask(shapes)
    finally:
        is_done.set()
        spoiler.join()
    assert np.array_equal(collide.pairs(Circles(rows[:, :3])), collide.pairs(Circles(clean[:, :3])))


def output_of(script):
    return subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[1])


@pytest.mark.measures_memory
def test_every_query_fits_the_smallest_stack_that_threads_are_given():
    """That is musl's, of 128 KiB."""
    script = """if True:
        import concurrent.futures, threading
        from support.fixed_scene import TOPICS, Scene
        from reliability.test_processes import threaded_answers
        threading.stack_size(128 * 1024)
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            pool.submit(threaded_answers).result()
            print(len(list(pool.map(Scene(on_grid=True, rows=20).answers, TOPICS))))
    """
    assert int(output_of(script)) == len(TOPICS)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX timers")
def test_ctrl_c_at_any_moment_leaves_no_thread_working():
    """One that went on would use freed memory. Starting and joining are the risky moments."""
    script = """if True:
        import _thread, signal, sys, time
        import numpy as np
        from collide import Circles, pairs
        crowd = Circles(*np.random.default_rng(0).uniform(0, 600, (2, 100_000)), 1)
        start = time.perf_counter()
        expected = pairs(crowd, workers=8)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for delay in np.linspace(1e-5, time.perf_counter() - start, 200):
            try:
                signal.setitimer(signal.ITIMER_REAL, delay)
                pairs(crowd, workers=8)
                for _ in range(10_000):  # a signal that another thread takes ends no sleep
                    time.sleep(0.001)
                print("lost")
            except KeyboardInterrupt:
                # With the GIL, a thread is counted out before the caller can go on.
                if _thread._count() and getattr(sys, "_is_gil_enabled", lambda: True)():
                    print("running")
        print(np.array_equal(pairs(crowd, workers=8), expected))
    """
    assert output_of(script).split() == [b"True"]


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free threading")
def test_importing_leaves_the_gil_off():
    script = "import sys, collide.cocos; from collide import *; print(sys._is_gil_enabled())"
    assert output_of(script).split() == [b"False"]
