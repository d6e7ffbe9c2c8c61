# A world as plain Python values, for pickling. Later releases must still read each format.

cimport numpy as cnp

from collide._engine.base.rotation cimport Pose
from collide._engine.index.filter cimport CollisionFilter
from collide._engine.world.store cimport Entry, Store, commit_staged, entry_at, stage

import numpy as np


cdef object FORMAT = 1


cdef dict saved_state(const Store* store, dict nestings, cnp.ndarray stepped_pairs):
    cdef const Entry* entry
    objects = []
    for slot in range(store.entries.count):
        entry = entry_at(store, slot)
        if not entry.is_removed:
            objects.append((
                entry.id, shape_from(&entry.base, nestings.get(entry.id)), entry.pose.position.x,
                entry.pose.position.y, entry.pose.angle, entry.filter.group, entry.filter.mask,
                entry.is_static))
    return {"format": FORMAT, "objects": objects, "next_id": store.next_id,
            "pairs": stepped_pairs.ravel().tolist()}


cdef int restore_object(Store* store, dict nestings, tuple saved) except -1:
    cdef CollisionFilter filter
    cdef Pose pose
    id, added, x, y, angle, group, mask, is_static = saved
    cdef Shape shape = as_single(added, "a saved shape")
    if not store.next_id <= read_id(id) < 2**53:
        raise ValueError(f"a saved world's ids must rise, but {id} is out of place")
    read_pose(x, y, angle, &pose)
    filter.group, filter.mask = read_bits(group, "group"), read_bits(mask, "mask")
    store.next_id = read_id(id)
    check_placed(&stage(store, &shape.geom, pose, filter, bool(is_static)).placed)
    if (nesting := nesting_of(shape)) is not None:
        nestings[store.next_id] = nesting
    commit_staged(store)
    return 0


cdef cnp.ndarray restore_state(Store* store, dict nestings, object state):
    """Fills an empty store, and returns the pairs at the last step."""
    if not isinstance(state, dict) or state.get("format") != FORMAT:
        raise ValueError("this is not a saved world, or a later release of collide saved it")
    if missing := {"objects", "next_id", "pairs"} - state.keys():
        raise ValueError(f"a saved world lacks its {' and '.join(sorted(missing))}")
    try:
        return restore_fields(store, nestings, state)
    except KeyError as error:  # how an id too large for 64 bits is refused elsewhere
        raise ValueError(f"in a saved world, {error.args[0]}") from None


cdef cnp.ndarray restore_fields(Store* store, dict nestings, object state):
    for saved in state["objects"]:
        restore_object(store, nestings, tuple(saved))
    if not store.next_id <= read_id(state["next_id"]) < 2**53:
        raise ValueError("a saved world's next id must be above all its ids")
    store.next_id = read_id(state["next_id"])
    pairs = read_ids(state["pairs"]).reshape(-1, 2)
    if not ((0 <= pairs) & (pairs < store.next_id)).all():
        raise ValueError("a saved world's pairs must be of ids that it has given out")
    return np.array(pairs[np.lexsort(pairs.T[::-1])], order="C")
