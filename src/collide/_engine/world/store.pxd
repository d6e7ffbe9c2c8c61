# Holds a world's objects, keeps their indexes current, and notes what changed since the last step.
#
# Objects are in order of id, and an object's place in that order is its slot. A copy of the store
# shares the table of slots, the objects and the indexes' tiers, and each is copied when it changes.
#
# A change to many objects is made in two steps, so that a call which raises changes nothing. The
# first does all that can fail and alters no value: `stage`, or `make_room` and `own_entry`. The
# second cannot fail.

from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from collide._engine.base.aabb cimport grown, is_empty
from collide._engine.base.constants cimport MOVERS_PER_CHANGE
from collide._engine.base.memory cimport Buffer, copy_buffer, new_buffer, reserve
from collide._engine.base.rotation cimport Pose
from collide._engine.base.shared cimport Shared, add_owner, drop_owner, has_other_owners
from collide._engine.base.vec cimport Vec, bits_of, same
from collide._engine.index.dynamic_bvh cimport (
    NOWHERE, DynamicBVH, close_dynamic_bvh, copy_dynamic_bvh, make_loose, move_proxy,
    prepare_for_casts, prepare_removals, rebuild_if_due, remove_proxy,
)
from collide._engine.index.filter cimport CollisionFilter
from collide._engine.index.proxies cimport PAGE_LENGTH, Proxy, ProxyTable, own_proxy, proxy_at
from collide._engine.index.tier cimport Leaf
from collide._engine.shape.build cimport place_geom
from collide._engine.shape.geom cimport Geom
from collide._engine.world.entry cimport Entry, entry_like, is_near_a_limit


cdef struct NotedHit:
    # A slide or a walk has hit an object since the last step.
    int64_t low  # the two ids
    int64_t high
    int64_t at  # by the store's clock


cdef struct Store:
    # Zeroed memory is an empty store.
    ProxyTable table  # by slot; each proxy's object is an Entry, or NULL once that is removed
    DynamicBVH indexes[2]  # the movers, then the static objects
    int count  # of slots
    int staged  # entries past those, which are being added
    int live
    int movers  # the live objects that are not static
    int64_t first_id  # in the first slot
    int64_t last_id
    int64_t next_id
    bint has_extremes  # whether any object was ever near a limit
    bint was_copied

    int64_t clock  # counts changes
    int64_t stepped_at
    Buffer changed  # the ids whose pairs the next step must look at, perhaps with repeats
    bint has_all_changed  # too many have changed for that list to pay
    Buffer hits  # of NotedHit
    Py_ssize_t distinct_hits  # how many there were when repeats were last dropped


cdef inline const Entry* entry_at(const Store* store, int slot) noexcept nogil:
    """NULL if it was removed. The pointer is good until that object is changed."""
    return <Entry*>proxy_at(&store.table, slot).object


cdef inline int slot_of(const Store* store, int64_t id) noexcept nogil:
    """-1 if there is no such object."""
    if store.count == 0 or not store.first_id <= id <= store.last_id:
        return -1
    # Ids rise by one or more a slot, so without gaps these bounds already meet.
    cdef Py_ssize_t low = max(store.count - 1 - (store.last_id - id), 0), middle
    cdef Py_ssize_t high = min(id - store.first_id, store.count - 1)
    while low < high:
        middle = (low + high) // 2
        if proxy_at(&store.table, middle).id < id:
            low = middle + 1
        else:
            high = middle
    cdef const Proxy* proxy = proxy_at(&store.table, low)
    return low if proxy.id == id and proxy.object != NULL else -1


cdef inline const Entry* entry_with_id(const Store* store, int64_t id) noexcept nogil:
    """NULL if there is no such object."""
    cdef int slot = slot_of(store, id)
    return entry_at(store, slot) if slot >= 0 else NULL


cdef inline Py_ssize_t most_changes(const Store* store) noexcept nogil:
    return store.movers // MOVERS_PER_CHANGE


cdef inline int make_room(Store* store, Py_ssize_t count) except -1 nogil:
    """For so many objects to be added or changed."""
    reserve(&store.indexes[0].loose, store.indexes[0].loose.count + count, sizeof(Leaf))
    reserve(&store.indexes[1].loose, store.indexes[1].loose.count + count, sizeof(Leaf))
    return reserve(&store.changed, min(store.changed.count + count, most_changes(store)),
                   sizeof(int64_t))


cdef inline void note_change(Store* store, int64_t id) noexcept nogil:
    store.clock += 1
    if store.has_all_changed:
        return
    if store.changed.count < min(most_changes(store), store.changed.capacity):
        (<int64_t*>store.changed.items)[store.changed.count] = id
        store.changed.count += 1
    else:
        store.has_all_changed, store.changed.count = True, 0


cdef inline void note_move(Store* store, Entry* entry) noexcept nogil:
    note_change(store, entry.id)
    entry.moved_at = store.clock


cdef inline Entry* own_entry(Store* store, int slot) except NULL nogil:
    """The entry, for writing: it is first copied if another world has it too."""
    if not store.was_copied:
        return <Entry*>entry_at(store, slot)
    cdef Proxy* proxy = own_proxy(&store.table, slot)
    cdef Entry* entry = <Entry*>proxy.object
    if has_other_owners(proxy.object):
        entry = entry_like(entry, &entry.base)
        drop_owner(proxy.object)
        proxy.object = &entry.shared
    return entry


cdef inline Entry* stage(Store* store, const Entry* model, const Geom* base) except NULL nogil:
    """Makes an object with the next id, which `commit_staged` adds, or `discard_staged` drops."""
    cdef Proxy* proxy = own_proxy(&store.table, store.count + store.staged)
    cdef Buffer* loose = &store.indexes[model.is_static].loose
    reserve(loose, loose.count + store.staged + 1, sizeof(Leaf))
    reserve(&store.changed, min(store.changed.count + store.staged + 1, most_changes(store)),
            sizeof(int64_t))
    cdef Entry* entry = entry_like(model, base)
    entry.id, proxy.object = store.next_id + store.staged, &entry.shared
    store.staged += 1
    store.has_extremes |= is_near_a_limit(base)
    return entry


cdef inline void fill_next_slot(Store* store, Proxy* proxy) noexcept nogil:
    cdef const Entry* entry = <Entry*>proxy.object
    proxy.id, proxy.tier = entry.id, NOWHERE
    make_loose(store.indexes + entry.is_static, proxy, store.count, entry.placed.box, entry.filter)
    if store.count == 0:
        store.first_id = entry.id
    store.last_id = entry.id
    store.count += 1


cdef inline void commit_staged(Store* store) noexcept nogil:
    cdef Proxy* proxy
    while store.staged:
        proxy = proxy_at(&store.table, store.count)
        fill_next_slot(store, proxy)
        note_move(store, <Entry*>proxy.object)
        store.movers += not (<Entry*>proxy.object).is_static
        store.live, store.staged, store.next_id = store.live + 1, store.staged - 1, proxy.id + 1


cdef inline void discard_staged(Store* store) noexcept nogil:
    cdef Proxy* proxy
    while store.staged:
        store.staged -= 1
        proxy = proxy_at(&store.table, store.count + store.staged)
        drop_owner(proxy.object)
        proxy.object = NULL


cdef inline bint has_pose(const Entry* entry, Vec position, double angle) noexcept nogil:
    return (bits_of(entry.pose.position.x) == bits_of(position.x)
            and bits_of(entry.pose.position.y) == bits_of(position.y)
            and bits_of(entry.pose.angle) == bits_of(angle))


cdef inline int commit_pose(Store* store, int slot, const Pose* pose) except -1 nogil:
    """Make room and own the entry first. Placing a shape again reuses its memory."""
    cdef Proxy* proxy = proxy_at(&store.table, slot)
    cdef Entry* entry = <Entry*>proxy.object
    cdef bint moves = not (same(entry.pose.position, pose.position)
                           and entry.pose.angle == pose.angle)
    entry.pose = pose[0]
    place_geom(&entry.placed, &entry.base, pose)
    if moves:  # else only the sign of a zero may have changed
        move_proxy(store.indexes + entry.is_static, proxy, slot, entry.placed.box, entry.filter)
        note_move(store, entry)
    return 0


cdef inline int set_pose(Store* store, int slot, const Pose* pose) except -1 nogil:
    """The pose that the object already has is no move."""
    if has_pose(entry_at(store, slot), pose.position, pose.angle):
        return 0
    make_room(store, 1)
    own_entry(store, slot)
    return commit_pose(store, slot, pose)


cdef inline int widen_proxy(Store* store, int slot, double margin) except -1 nogil:
    """Lets an object move so far without leaving its place in the index. Call `fit_proxy` then."""
    cdef const Entry* entry = entry_at(store, slot)
    if not is_empty(entry.placed.box):
        make_room(store, 1)
        make_loose(store.indexes + entry.is_static, own_proxy(&store.table, slot), slot,
                   grown(entry.placed.box, margin), entry.filter)
    return 0


cdef inline int fit_proxy(Store* store, int slot) except -1 nogil:
    cdef const Entry* entry = entry_at(store, slot)
    make_room(store, 1)
    move_proxy(store.indexes + entry.is_static, own_proxy(&store.table, slot), slot,
               entry.placed.box, entry.filter)
    return 0


cdef inline int set_floor(Store* store, int slot, int64_t floor, const Pose* pose) except -1 nogil:
    """Records what the object stands on, and where that is. For none, pass -1 and any pose."""
    cdef Entry* entry
    cdef Pose floor_pose
    if floor >= 0:
        floor_pose = pose[0]
        entry = own_entry(store, slot)
        entry.floor, entry.floor_pose = floor, floor_pose
    elif entry_at(store, slot).floor >= 0:
        own_entry(store, slot).floor = -1
    return 0


cdef inline void commit_filter(Store* store, int slot, CollisionFilter filter) noexcept nogil:
    """Make room and own the entry first."""
    cdef Proxy* proxy = proxy_at(&store.table, slot)
    cdef Entry* entry = <Entry*>proxy.object
    entry.filter = filter
    make_loose(store.indexes + entry.is_static, proxy, slot, entry.placed.box, filter)
    note_change(store, entry.id)


cdef inline void commit_replacement(Store* store, int slot, Entry* entry) noexcept nogil:
    """Takes over an entry made by `entry_like`. Make room and own the proxy first."""
    cdef Proxy* proxy = proxy_at(&store.table, slot)
    drop_owner(proxy.object)
    proxy.object = &entry.shared
    store.has_extremes |= is_near_a_limit(&entry.base)
    move_proxy(store.indexes + entry.is_static, proxy, slot, entry.placed.box, entry.filter)
    note_move(store, entry)


cdef inline int remove_slots(Store* store, const int* slots, Py_ssize_t count) except -1 nogil:
    cdef const Entry* entry
    cdef Proxy* proxy
    cdef Py_ssize_t i
    reserve(&store.changed, min(store.changed.count + count, most_changes(store)), sizeof(int64_t))
    for i in range(2):
        prepare_removals(store.indexes + i, &store.table, count)
    for i in range(count):
        own_proxy(&store.table, slots[i])
    for i in range(count):
        proxy = proxy_at(&store.table, slots[i])
        if (entry := <Entry*>proxy.object) != NULL:  # a slot may be listed twice
            remove_proxy(store.indexes + entry.is_static, &store.table, proxy)
            note_change(store, entry.id)
            store.live, store.movers = store.live - 1, store.movers - (not entry.is_static)
            drop_owner(proxy.object)
            proxy.object = NULL
    return 0


cdef inline void close_slots(Store* store) noexcept nogil:
    drop_owner(<Shared*>store.table.root)
    close_dynamic_bvh(store.indexes)
    close_dynamic_bvh(store.indexes + 1)


cdef inline int compact_if_due(Store* store) except -1 nogil:
    """Closes the gaps that removals left, once they outnumber the objects. Slots change."""
    cdef Store spare
    cdef Proxy* proxy
    cdef int slot
    if store.count <= 2 * <int64_t>store.live + PAGE_LENGTH:
        return 0
    spare = store[0]
    spare.table.root, spare.count = NULL, 0
    memset(spare.indexes, 0, sizeof(spare.indexes))
    try:
        reserve(&spare.indexes[0].loose, store.movers, sizeof(Leaf))
        reserve(&spare.indexes[1].loose, store.live - store.movers, sizeof(Leaf))
        for slot in range(store.count):
            if entry_at(store, slot) != NULL:
                proxy = own_proxy(&spare.table, spare.count)
                proxy.object = proxy_at(&store.table, slot).object
                add_owner(proxy.object)
                fill_next_slot(&spare, proxy)
        swap_stores(store, &spare)
    finally:
        close_slots(&spare)
    return 0


cdef inline int refresh_indexes(Store* store) except -1 nogil:
    """Call it before a search, to keep that quick. No slot or entry changes."""
    rebuild_if_due(store.indexes, &store.table)
    return rebuild_if_due(store.indexes + 1, &store.table)


cdef inline int expect_casts(Store* store, Py_ssize_t count) except -1 nogil:
    """As `refresh_indexes`, before so many rays or sweeps."""
    prepare_for_casts(store.indexes, &store.table, count, False)
    return prepare_for_casts(store.indexes + 1, &store.table, count, True)


cdef inline int copy_store(Store* copy, Store* store) except -1 nogil:
    """`copy` must be empty, and be closed even if this fails."""
    refresh_indexes(store)  # once for both, and the loose lists are then short
    store.was_copied = True
    copy[0] = store[0]
    add_owner(<Shared*>store.table.root)
    memset(copy.indexes, 0, sizeof(copy.indexes))
    copy.changed = copy.hits = new_buffer()
    copy_dynamic_bvh(copy.indexes, store.indexes)
    copy_dynamic_bvh(copy.indexes + 1, store.indexes + 1)
    copy_buffer(&copy.changed, &store.changed, sizeof(int64_t))
    copy_buffer(&copy.hits, &store.hits, sizeof(NotedHit))
    return 0


cdef inline void swap_stores(Store* a, Store* b) noexcept nogil:
    cdef Store spare = a[0]
    a[0] = b[0]
    b[0] = spare


cdef inline void close_store(Store* store) noexcept nogil:
    """Leaves it empty."""
    close_slots(store)
    free(store.changed.items)
    free(store.hits.items)
    memset(store, 0, sizeof(Store))
