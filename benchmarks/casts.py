"""`raycast` and `sweep`. pymunk has no batch query, so it is timed on the first few thousand."""

import numpy as np

from benchmarks import pymunk_shapes, scenes
from benchmarks.harness import Entrant, Race, calls, mostly_within, row, within
from benchmarks.native import box2d, embree
from collide import Circles, Compound, OBBs, intersects, raycast, sweep

SIDE = 800
PEER_CASTS = 3600


def scenery(n=10_000, side=SIDE):
    return scenes.obbs(np.random.default_rng(1), n, side)


def free_points(scene, n, side=SIDE, radius=0.0):
    """Starts clear of the scene: pymunk does not report a cast that starts in a shape as we do."""
    points = scenes.points(np.random.default_rng(2), 2 * n + 10, side)
    return points[~intersects(scene, Circles(*points.T, radius))][:n]


def random_directions(n):
    return scenes.directions(np.random.default_rng(3).uniform(0, 2 * np.pi, n))


def beams(n):
    return scenes.directions(np.linspace(0, 2 * np.pi, n, endpoint=False))


def pymunk_casts(boxes, origins, directions, length, radius=0.0):
    """Its answers are distances, with infinity for a miss."""
    starts, ends = (
        map(tuple, points.reshape(-1, 2)[:PEER_CASTS].tolist())
        for points in np.broadcast_arrays(origins, origins + directions * length)
    )
    return calls(
        "first({0}, {1}, radius, everything)",
        list(zip(starts, ends, strict=True)),
        read=lambda hits: [hit.alpha * length if hit else np.inf for hit in hits],
        first=pymunk_shapes.static_space(boxes).segment_query_first,
        radius=radius,
        everything=pymunk_shapes.EVERYTHING,
    )


def native_casts(boxes, origins, directions, length, radius=0.0):
    """Box2D stops a shape a little short, which along a slanted wall is much further."""
    origins, directions = (rows.reshape(-1, 2) for rows in np.broadcast_arrays(origins, directions))
    check = mostly_within(0.1 if radius else 0.01)
    in_tree = box2d.scene_fractions(boxes, origins, directions * length, radius)
    peers = {box2d.NAME: Entrant(in_tree, lambda fractions: fractions * length, check=check)}
    if radius == 0:
        ways = embree.ray_distances(boxes, origins, directions, length)
        peers |= {name: Entrant(run, check=check) for name, run in ways.items()}
    return peers


def distances(hits):
    return hits.distance.ravel()


@row("raycast: 360-beam lidar scans among 10,000 boxes", 2, python_target=25)
@row("raycast: 60 lidar scans of 360 beams among 10,000 boxes", 2, 60, python_target=25)
def lidar_fleet(scans=100):
    boxes = scenery()
    scene = Compound(OBBs(boxes))
    origins, directions = free_points(scene, scans)[:, None], beams(360)
    return Race(
        Entrant(lambda: raycast(scene, origins, directions, 30), distances),
        {"pymunk": pymunk_casts(boxes, origins, directions, 30)},
        scans * 360,
        within(1e-8),
        native_casts(boxes, origins, directions, 30),
    )


@row("raycast: one 1,080-beam lidar scan of 50 boxes, with building", 2, python_target=25)
def one_scan():
    boxes = scenery(50, side=40)
    origin, directions = free_points(Compound(OBBs(boxes)), 1, side=10)[0] + 15, beams(1080)
    return Race(
        Entrant(lambda: raycast(Compound(OBBs(boxes)), origin, directions, 30), distances),
        {"pymunk, space ready": pymunk_casts(boxes, origin, directions, 30)},
        1080,
        within(1e-8),
        native_casts(boxes, origin, directions, 30),
    )


@row("raycast: random rays with no range limit", 2, python_target=15)
def endless_rays():
    boxes, n = scenery(), 30_000
    scene = Compound(OBBs(boxes))
    origins, directions = free_points(scene, n), random_directions(n)
    return Race(
        Entrant(lambda: raycast(scene, origins, directions), distances),
        {"pymunk": pymunk_casts(boxes, origins, directions, 1.5 * SIDE)},  # Over the diagonal.
        n,
        within(1e-8),
        native_casts(boxes, origins, directions, 1.5 * SIDE),
    )


@row("sweep: circles among 10,000 boxes", 2, python_target=15)
def swept_circles():
    boxes, n, radius, length = scenery(), 30_000, 0.5, 20
    scene = Compound(OBBs(boxes))
    origins, directions = free_points(scene, n, radius=radius), random_directions(n)
    circles, motions = np.column_stack([origins, np.full(n, radius)]), directions * length
    ours = Entrant(
        lambda: sweep(Circles(circles), motions, scene),
        read=lambda hits: np.where(hits.hit, hits.fraction * length, np.inf),
    )
    peer = pymunk_casts(boxes, origins, directions, length, radius)
    native = native_casts(boxes, origins, directions, length, radius)
    return Race(ours, {"pymunk": peer}, n, within(1e-8), native)


@row("raycast: one call against 10,000 boxes", 6)
def one_ray():
    boxes = scenery()
    scene = Compound(OBBs(boxes))
    origins, directions = free_points(scene, PEER_CASTS), random_directions(PEER_CASTS)
    ours = calls(
        "raycast(scene, {0}, {1}, 30.0)",
        [(tuple(p), tuple(d)) for p, d in zip(origins.tolist(), directions.tolist(), strict=True)],
        read=lambda hits: [hit.distance if hit else np.inf for hit in hits],
        raycast=raycast,
        scene=scene,
    )
    return Race(ours, {"pymunk": pymunk_casts(boxes, origins, directions, 30)}, check=within(1e-8))


@row("raycast: 1,000,000 rays, workers=2", 1.6)
def two_workers():
    scene, n = Compound(OBBs(scenery())), 1_000_000
    origins, directions = scenes.points(np.random.default_rng(2), n, SIDE), random_directions(n)
    alone = Entrant(lambda: raycast(scene, origins, directions, 30), distances)
    return Race(
        Entrant(lambda: raycast(scene, origins, directions, 30, workers=2), distances),
        {"ourselves, one thread": alone},
        n,
    )
