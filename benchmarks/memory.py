"""Memory, as the growth of the resident set, since tracemalloc cannot see the core's `malloc`.

These rows need Linux and glibc.
"""

import ctypes
import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor

from benchmarks import scenes
from benchmarks.harness import Figure, row
from collide import Circles, OBBs, World, intersects, pairs

MILLION = 1_000_000


def high_water():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def peak_growth(warm_up, work):
    """Bytes that `work` adds at its peak, less the number that it returns.

    It runs in a forked child, whose high-water mark starts afresh.
    """
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def child():
        warm_up()  # Pages the code in.
        before = high_water()
        allowance = work()
        sender.send(high_water() - before - allowance)

    ctypes.CDLL(None).malloc_trim(0)  # Reusing freed but resident pages would go unseen.
    process = context.Process(target=child)
    process.start()
    sender.close()
    growth = receiver.recv()
    process.join()
    return max(growth, 0)


def of_intersects():
    a, b = scenes.couples(scenes.obbs, MILLION)
    growth = peak_growth(
        lambda: intersects(OBBs(a[:100]), OBBs(b[:100])),
        lambda: intersects(OBBs(a), OBBs(b)).nbytes,
    )
    return Figure(growth / 1000, "kB")


def of_pairs(kind, wrap):
    rows = scenes.crowd(kind, MILLION)
    growth = peak_growth(lambda: pairs(wrap(rows[:100])), lambda: pairs(wrap(rows)).nbytes)
    return Figure(growth / MILLION, "B")


def of_churn():
    batch = Circles(scenes.crowd(scenes.circles, 1000))
    world = World()

    def churn(rounds):
        for _ in range(rounds):
            ids = world.add(batch)
            world.step()
            world.remove(ids)
        return 0

    return Figure(peak_growth(lambda: churn(100), lambda: churn(10_000)) / 1000, "kB")


@row("memory: intersects, 1,000,000 OBB pairs, beyond the result", 1000, of_intersects)
@row("memory: pairs, 1,000,000 circles, a shape", 150, of_pairs, scenes.circles, Circles)
@row("memory: pairs, 1,000,000 OBBs, a shape", 150, of_pairs, scenes.obbs, OBBs)
@row("memory: World, growth over 10,000,000 adds and removes", 1000, of_churn)
def in_new_interpreter(function, *arguments):
    """In a heap that earlier rows have left full of holes, steady use looks like growth."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
