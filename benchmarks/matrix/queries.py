"""Every query on every pair of kinds: one pair, arrays of pairs, and one against many."""

from itertools import product

import numpy as np

import collide
from benchmarks import scenes
from benchmarks.harness import Entrant, Race, Row, calls, within
from benchmarks.matrix import peers
from benchmarks.matrix.kinds import COMPOUND, KINDS, POINT, POLYLINE, couples

CALLS = 50
PEER_ROWS = 200  # The slow peers get the first few rows only.
BULK = 10_000
SIZES = (1, 50, BULK, 1_000_000)
REACH = 2.0

# {0} and {1} are the shapes and {2} is a motion.
QUERIES = {
    "intersects": "intersects({0}, {1})",
    "interiors": "intersects({0}, {1}, touching=False)",
    "margin": f"intersects({{0}}, {{1}}, margin={peers.MARGIN})",
    "contains": "contains({0}, {1})",
    "distance": "distance({0}, {1})",
    "closest_points": "closest_points({0}, {1})",
    "contact": "contact({0}, {1})",
    "sweep": "sweep({0}, {2}, {1})",
    "turning": "sweep({0}, {2}, {1}, turn=0.5, pivot=(1.0, 1.0))",
}
CASTS = ("sweep", "turning")
FUNCTIONS = {form.partition("(")[0] for form in QUERIES.values()}
NAMES = {name: getattr(collide, name) for name in FUNCTIONS}


def gaps(near, far):
    return np.linalg.norm(np.subtract(near, far), axis=-1)


SINGLE_ANSWERS = {
    "closest_points": lambda found: [gaps(tuple(near), tuple(far)) for near, far in found],
    "contact": peers.found,
}
ARRAY_ANSWERS = {"closest_points": lambda found: gaps(*found), "contact": lambda found: found.hit}

# How the user's numbers lie in memory.
LAYOUTS = {
    "arrays": lambda rows: rows,
    "float32": lambda rows: rows.astype(np.float32),
    "strided": np.asfortranarray,  # each field a column of its own, as in a data frame
}


def motions(n):
    return scenes.directions(np.random.default_rng(3).uniform(0, 2 * np.pi, n)) * REACH


def operands(query, a, b, a_count, b_count):
    """Rows of both kinds, and motions. A cast's target is set ahead of it, to be met on the way."""
    a_rows, b_rows = couples(a, b, a_count, b_count)
    if query not in CASTS:
        return a_rows, b_rows, motions(b_count)
    return a_rows, b.moved(b_rows, motions(b_count)), motions(b_count)


def as_tuples(points):
    return list(map(tuple, points.tolist()))


def one_pair(query, a, b):
    a_rows, b_rows, moves = operands(query, a, b, CALLS, CALLS)
    cases = list(zip(a.singles(a_rows), b.singles(b_rows), strict=True))
    if query in CASTS:
        cases = [(*case, move) for case, move in zip(cases, as_tuples(moves), strict=True)]
    ours = calls(QUERIES[query], cases, SINGLE_ANSWERS.get(query, list), **NAMES)
    work = query, a, b, a_rows, b_rows
    others = peers.shapely_calls(*work) | peers.pygame_calls(*work) | peers.pymunk_calls(*work)
    return Race(ours, others, check=within(1e-9))


def wrapper(kind, rows):
    if kind.ready:
        shapes = kind.wrap(rows)
        return lambda: shapes
    return lambda: kind.wrap(rows)


def array_entrant(query, first, second, moves):
    form = QUERIES[query].format("first()", "second()", "moves")
    run = eval(f"lambda: {form}", NAMES | {"first": first, "second": second, "moves": moves})
    return Entrant(run, ARRAY_ANSWERS.get(query, lambda found: found))


def array_peers(query, a, b, a_rows, b_rows):
    few = query, a, b, a_rows[:PEER_ROWS].astype(float), b_rows[:PEER_ROWS].astype(float)
    others = peers.shapely_arrays(*few)
    if len(a_rows) == len(b_rows):
        others |= peers.pymunk_calls(*few) | peers.numba_arrays(query, a, b, a_rows, b_rows)
    return others


def arrays(query, a, b, n, layout):
    a_rows, b_rows, moves = map(LAYOUTS[layout], operands(query, a, b, n, n))
    ours = array_entrant(query, wrapper(a, a_rows), wrapper(b, b_rows), moves)
    return Race(ours, array_peers(query, a, b, a_rows, b_rows), n, within(1e-9))


def one_against_many(query, a, b, n):
    a_rows, b_rows, moves = operands(query, a, b, 1, n)
    [one] = a.singles(a_rows)
    ours = array_entrant(query, lambda: one, wrapper(b, b_rows), moves)
    return Race(ours, array_peers(query, a, b, a_rows, b_rows), n, within(1e-9))


def broadcast(query, a, b, n):
    """Each of one array against each of another. The peer gets the first of our rows."""
    count = round(np.sqrt(n))
    a_rows, b_rows, moves = operands(query, a, b, count, count)
    first = wrapper(a, a_rows)
    ours = array_entrant(query, lambda: first()[:, None], wrapper(b, b_rows), moves)
    others = peers.shapely_arrays(query, a, b, a_rows[:1], b_rows)
    flat = Entrant(ours.run, lambda found: np.ravel(ours.read(found)) if others else None)
    return Race(flat, others, count * count, within(1e-9))


def rays(kind, n):
    """Rays that start outside their targets and pass by their middles."""
    rows, aims = couples(kind, POINT, n, n)
    return rows, aims - 4 * motions(n), 8 * motions(n)


def one_ray(kind):
    rows, origins, spans = rays(kind, CALLS)
    cases = list(zip(kind.singles(rows), as_tuples(origins), as_tuples(spans), strict=True))
    ours = calls("raycast({0}, {1}, {2})", cases, peers.found, raycast=collide.raycast)
    return Race(ours, peers.pymunk_rays(kind, rows, origins, spans))


def ray_arrays(kind, n, layout):
    rows, origins, spans = map(LAYOUTS[layout], rays(kind, n))
    targets = wrapper(kind, rows)
    ours = Entrant(lambda: collide.raycast(targets(), origins, spans), lambda hits: hits.hit)
    few = (each[:PEER_ROWS].astype(float) for each in (rows, origins, spans))
    return Race(ours, peers.pymunk_rays(kind, *few), n)


def rays_against_one(kind, n):
    rows, origins, spans = rays(kind, n)
    [target] = kind.singles(rows[:1])
    ours = Entrant(lambda: collide.raycast(target, origins, spans), lambda hits: hits.hit)
    origins_few, spans_few = origins[:PEER_ROWS], spans[:PEER_ROWS]
    copies = np.repeat(rows[:1], len(origins_few), axis=0)
    return Race(ours, peers.pymunk_rays(kind, copies, origins_few, spans_few), n)


class BulkRow(Row):
    """A row on many plain shapes, which must cost under a third of shapely's octagon test."""


def plan(a, b, full):
    """The (size, interface) cases to run. The quick survey varies them for like kinds only."""
    plain = a.plain and b.plain
    usual = BULK if plain else 50
    sizes = SIZES if plain else SIZES[:-1]
    interfaces = [*LAYOUTS, "broadcast", "one-to-many"] if plain else ["arrays", "one-to-many"]
    if full:
        return product(sizes, interfaces)
    if a == b and plain:
        return [(1, "arrays"), (50, "arrays"), *product([usual], interfaces)]
    return product([usual], ["arrays", "one-to-many"])


def rows_of_query(query, a, b, full):
    title = f"{query} {a.name}/{b.name}"
    yield Row(f"{title} one-pair", 1, one_pair, (query, a, b))
    for n, interface in plan(a, b, full):
        make = BulkRow if a.plain and b.plain and n >= BULK else Row
        name = f"{title} {interface} n={n:,}"
        if interface in LAYOUTS:
            yield make(name, 1, arrays, (query, a, b, n, interface))
        else:
            function = broadcast if interface == "broadcast" else one_against_many
            yield make(name, 1, function, (query, a, b, n))


def rows_of_rays(kind, full):
    yield Row(f"raycast {kind.name} one-pair", 1, one_ray, (kind,))
    for n, interface in plan(kind, kind, full):
        make = BulkRow if kind.plain and n >= BULK else Row
        name = f"raycast {kind.name} {interface} n={n:,}"
        if interface in LAYOUTS:
            yield make(name, 1, ray_arrays, (kind, n, interface))
        elif interface == "one-to-many":
            yield make(name, 1, rays_against_one, (kind, n))


def rows(full):
    for a, b, query in product(KINDS, KINDS, QUERIES):
        if query != "contains" or a not in (POLYLINE, COMPOUND) or b == POINT:
            yield from rows_of_query(query, a, b, full)
    for kind in KINDS:
        yield from rows_of_rays(kind, full)
