# A world as plain Python values, for pickling. Later releases must still read each format.
#
# Format 1 has these keys:
#   objects   a tuple for each: (id, shape, x, y, angle, group, mask, static)
#   next_id
#   pairs     at the last step, as a flat list of ids
# Format 2 adds these:
#   touching, margin
#   one_way   {id: (x, y)}
#   floors    {id: (the floor's id, x, y, angle, whether it is airborne over that floor)}
#   still     the ids in `pairs` that have not moved since that step
#   expired   the pairs, flat, that were hits and are to end
#   hits      since that step: (id, id, whether neither has moved since the hit)

cimport numpy as cnp

from collide._engine.base.constants cimport FEW_EDGES, INDEX_SLACK
from collide._engine.base.rotation cimport Pose
from collide._engine.base.vec cimport Vec, largest, minus, unit, vec
from collide._engine.overlap.rule cimport Rule
from collide._engine.shape.fields cimport field_count
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.kind cimport is_primitive
from collide._engine.world.entry cimport Entry, new_object
from collide._engine.world.hits cimport add_hit, drop_repeated_hits, is_still_since
from collide._engine.world.store cimport NotedHit, Store, entry_at, own_entry

import numpy as np


cdef object FORMAT = 2
cdef dict FORMAT_1_DEFAULTS = {"touching": True, "margin": 0, "one_way": {}, "floors": {},
                               "still": [], "expired": [], "hits": []}


cdef bytes identity_of(const Geom* g):
    """Equal for copies of one shape, and unequal for shapes that differ."""
    if is_primitive(g.kind):
        return bytes([g.kind]) + (<char*>&g.fields)[:field_count(g.kind) * sizeof(double)]
    if g.ring != NULL and g.following == NULL and g.count <= FEW_EDGES:
        return bytes([g.kind]) + (<char*>g.ring)[:g.count * sizeof(Vec)]
    return None


cdef dict saved_state(Store* store, Nestings nestings, Rule rule, StepState stepped):
    cdef const NotedHit* hit
    cdef const Entry* entry
    cdef Py_ssize_t slot, i
    objects, shapes, one_way, floors, hits = [], {}, {}, {}, []
    for slot in range(store.count):
        if (entry := entry_at(store, slot)) == NULL:
            continue
        id, identity = entry.id, identity_of(&entry.base)
        if (shape := shapes.get(identity)) is None:  # pickle stores one object once
            shape = shape_from(&entry.base, nestings.by_id.get(id))
            if identity is not None:
                shapes[identity] = shape
        objects.append((id, shape, *pose_tuple(entry.pose), entry.filter.group, entry.filter.mask,
                        entry.is_static))
        if largest(entry.one_way) > 0:
            one_way[id] = entry.one_way.x, entry.one_way.y
        if entry.floor >= 0:
            floors[id] = entry.floor, *pose_tuple(entry.floor_pose), entry.is_airborne
    drop_repeated_hits(store)
    for i in range(store.hits.count):
        hit = <NotedHit*>store.hits.items + i
        hits.append((hit.low, hit.high, is_still_since(store, hit.low, hit.at)
                     and is_still_since(store, hit.high, hit.at)))
    pairs = stepped.pairs.whole()
    still = [id for id in np.unique(pairs).tolist() if is_still_since(store, id, store.stepped_at)]
    return {"format": FORMAT, "objects": objects, "next_id": store.next_id,
            "pairs": pairs.ravel().tolist(), "touching": rule.touching, "margin": rule.margin,
            "one_way": one_way, "floors": floors, "still": still,
            "expired": stepped.expired.ravel().tolist(), "hits": hits}


cdef int restore_object(Store* store, Nestings nestings, tuple saved) except -1:
    cdef Pose pose
    id, added, x, y, angle, group, mask, is_static = saved
    cdef Shape shape = as_single(added, "a saved shape")
    if not store.next_id <= read_id(id) < 2**53:
        raise ValueError(f"a saved world's ids must rise, but {id} is out of place")
    read_pose(x, y, angle, &pose)
    cdef Entry model = new_object(pose, read_filter(group, mask), bool(is_static), vec(0, 0))
    store.next_id = read_id(id)
    add_object(store, nestings, &model, shape)
    return 0


cdef inline Entry* saved_entry(Store* store, object id) except NULL:
    return own_entry(store, known_slot(store, read_id(id)))


cdef int restore_movement(Store* store, dict state) except -1:
    """What slides and walks rely on. Every object starts as one that has moved since the step."""
    cdef Entry* entry
    cdef Vec side
    for id, saved in dict(state["one_way"]).items():
        read_point(saved, "one_way", &side)
        if not largest(minus(unit(side), side)) <= INDEX_SLACK:
            raise ValueError("a saved world's one_way must have length 1")
        saved_entry(store, id).one_way = side
    for id, (floor, x, y, angle, is_airborne) in dict(state["floors"]).items():
        entry = saved_entry(store, id)
        entry.floor, entry.is_airborne = read_id(floor), bool(is_airborne)
        read_pose(x, y, angle, &entry.floor_pose)
    for id in state["still"]:
        saved_entry(store, id).moved_at = store.stepped_at
    for a, b, is_lasting in state["hits"]:
        if saved_entry(store, a) == saved_entry(store, b):
            raise ValueError("in a saved world, an object has hit itself")
        add_hit(store, read_id(a), read_id(b), store.clock if is_lasting else -1)
    store.has_all_changed = True
    return 0


cdef cnp.ndarray restored_pairs(const Store* store, object ids):
    pairs = read_ids(ids).reshape(-1, 2)
    if not ((0 <= pairs) & (pairs < store.next_id)).all():
        raise ValueError("a saved world's pairs must be of ids that it has given out")
    return np.array(pairs[np.lexsort(pairs.T[::-1])], order="C")


cdef StepState restore_fields(Store* store, Nestings nestings, Rule* rule, dict state):
    read_rule(state["touching"], state["margin"], rule)
    for saved in state["objects"]:
        restore_object(store, nestings, tuple(saved))
    if not store.next_id <= read_id(state["next_id"]) < 2**53:
        raise ValueError("a saved world's next id must be above all its ids")
    store.next_id = read_id(state["next_id"])
    restore_movement(store, state)
    return step_state_of(restored_pairs(store, state["pairs"]),
                         restored_pairs(store, state["expired"]))


cdef StepState restore_state(Store* store, Nestings nestings, Rule* rule, object state):
    """Fills an empty store, and returns what the last step saw."""
    if not isinstance(state, dict) or state.get("format") not in (1, FORMAT):
        raise ValueError("this is not a saved world, or a later release of collide saved it")
    state = {**FORMAT_1_DEFAULTS, **state} if state["format"] == 1 else dict(state)
    if missing := {"objects", "next_id", "pairs", *FORMAT_1_DEFAULTS} - state.keys():
        raise ValueError(f"a saved world lacks its {' and '.join(sorted(missing))}")
    try:
        return restore_fields(store, nestings, rule, state)
    except KeyError as error:  # how an id that is unknown or too large is refused elsewhere
        raise ValueError(f"in a saved world, {error.args[0]}") from None
