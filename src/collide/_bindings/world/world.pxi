# The World class: its arguments, its lock, and copying and pickling.

cimport cython
cimport numpy as cnp
from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport free

from collide._engine.base.memory cimport Buffer, new_buffer
from collide._engine.base.platform cimport add_atomically
from collide._engine.base.rotation cimport Pose
from collide._engine.base.vec cimport Vec
from collide._engine.cast.motion cimport Motion
from collide._engine.cast.raycast cimport Hit, Ray
from collide._engine.index.filter cimport CollisionFilter
from collide._engine.move.slide cimport slide_mover
from collide._engine.overlap.rule cimport Rule
from collide._engine.shape.geom cimport Geom
from collide._engine.world.queries cimport (
    Neighbour, find_all_on_ray, find_first_on_ray, find_hits, find_impact, find_nearest,
)
from collide._engine.world.scope cimport Scope
from collide._engine.world.store cimport (
    Entry, Store, can_pose, close_store, commit_staged, compact_if_due, copy_store, discard_staged,
    entry_at, refresh_indexes, remove_slot, set_pose, slot_of, stage,
)

from operator import index

import numpy as np

from collide._records import Events, Nearest, Slide


cdef inline bint is_one(object value) except -1:
    return type(value) is int or type(value) is float or not is_many(value, 0)


cdef list casts_from(type kind, const Buffer* hits):
    return [single_cast(kind, <Hit*>hits.items + i) for i in range(hits.count)]


cdef class World:
    """Objects that are kept from frame to frame. It detects; forces stay with the user.

    A call that raises changes nothing. Any number of threads may share a world.
    """

    cdef Store store
    cdef dict nestings  # by id, for the compounds that have compounds as parts
    cdef cnp.ndarray stepped_pairs
    cdef cnp.ndarray current_pairs  # None once anything has changed
    cdef cython.pymutex mutex
    cdef int64_t owner
    cdef object __weakref__

    def __cinit__(self):
        self.nestings, self.stepped_pairs = {}, np.empty((0, 2), np.int64)

    def __init__(self):
        pass

    def __dealloc__(self):
        close_store(&self.store)

    cdef int lock(self) except -1:
        cdef int64_t thread = PyThread_get_thread_ident()
        # A signal handler or a finaliser can get here in the middle of another call.
        if add_atomically(&self.owner, 0) == thread:
            raise RuntimeError("the world is in the middle of another call on this thread")
        self.mutex.acquire()
        add_atomically(&self.owner, thread)
        return 0

    cdef void unlock(self) noexcept:
        add_atomically(&self.owner, -<int64_t>PyThread_get_thread_ident())
        self.mutex.release()

    def add(self, shapes, group=1, mask=ALL, static=False, x=0, y=0, angle=0):
        """Add one shape and get its id, or an array or list of shapes and get an array of ids.

        Two objects collide if each one's group shares a bit with the other's mask. `x`, `y` and
        `angle` are the first pose. Any of these may be an array too.
        """
        if isinstance(shapes, (list, tuple)) and not (
                is_pair(shapes) and not isinstance(shapes[0], Shape)):
            shapes = Shapes(shapes)
        if not isinstance(shapes, ShapeArray):
            shapes = as_single(shapes, "shapes")
            if (is_one(group) and is_one(mask) and is_one(static) and is_one(x) and is_one(y)
                    and is_one(angle)):
                return self.add_one(shapes, group, mask, static, x, y, angle)
        cdef Additions additions = Additions(shapes, group, mask, static, x, y, angle)
        self.lock()
        try:
            self.current_pairs = None
            return additions.add_to(&self.store, self.nestings)
        finally:
            self.unlock()

    cdef object add_one(self, Shape shape, group, mask, bint static, x, y, angle):
        cdef CollisionFilter filter
        cdef Pose pose
        cdef const Entry* entry
        filter.group, filter.mask = read_bits(group, "group"), read_bits(mask, "mask")
        read_pose(x, y, angle, &pose)
        self.lock()
        try:
            entry = stage(&self.store, &shape.geom, pose, filter, static)
            check_placed(&entry.placed)
            new_id, self.current_pairs = entry.id, None
            if (nesting := nesting_of(shape)) is not None:
                self.nestings[new_id] = nesting
            commit_staged(&self.store)
            return new_id
        finally:
            discard_staged(&self.store)
            self.unlock()

    cdef int pose_slot(self, int slot, const Pose* pose) except -1:
        if not can_pose(entry_at(&self.store, slot), pose.position, pose.angle):
            raise ValueError("the placed shape is past a limit: 1e50 for x and y, 1e9 for angle")
        self.current_pairs = None
        return set_pose(&self.store, slot, pose)

    cdef int move_one(self, int64_t id, x, y, angle) except -1:
        cdef Pose pose
        cdef int slot
        read_pose(x, y, 0.0 if angle is None else angle, &pose)
        self.lock()
        try:
            slot = known_slot(&self.store, id)
            if angle is None:
                pose.angle = entry_at(&self.store, slot).pose.angle
                pose.axis = entry_at(&self.store, slot).pose.axis
            return self.pose_slot(slot, &pose)
        finally:
            self.unlock()

    def move(self, ids, x, y, angle=None):
        """Each object is now its added shape `.at(x, y, angle)`. None keeps the angle."""
        if is_one(ids):
            self.move_one(read_id(ids), x, y, angle)
            return
        ids = read_ids(ids)
        x, y = spread_numbers(x, "x", ids.shape), spread_numbers(y, "y", ids.shape)
        angle = None if angle is None else spread_numbers(angle, "angle", ids.shape)
        self.lock()
        try:
            self.current_pairs = None
            move_many(&self.store, known_slots(&self.store, ids), x, y, angle)
        finally:
            self.unlock()

    def remove(self, ids):
        """Remove one object or many. Their pairs end at the next step."""
        cdef cnp.ndarray slots
        cdef int slot
        ids = read_ids(ids)
        self.lock()
        try:
            slots, self.current_pairs = known_slots(&self.store, ids), None
            for i in range(slots.shape[0]):
                slot = (<int*>cnp.PyArray_DATA(slots))[i]
                if self.nestings:
                    self.nestings.pop(entry_at(&self.store, slot).id, None)
                remove_slot(&self.store, slot)
            compact_if_due(&self.store)
        finally:
            self.unlock()

    def regroup(self, ids, group=None, mask=None):
        """Change the group or the mask of one object or many. None keeps it."""
        cdef cnp.ndarray slots, groups, masks
        cdef CollisionFilter* filter
        ids = read_ids(ids)
        groups = None if group is None else spread_bits(group, "group", ids.shape)
        masks = None if mask is None else spread_bits(mask, "mask", ids.shape)
        self.lock()
        try:
            slots, self.current_pairs = known_slots(&self.store, ids), None
            for i in range(slots.shape[0]):
                filter = &entry_at(&self.store, (<int*>cnp.PyArray_DATA(slots))[i]).filter
                if groups is not None:
                    filter.group = (<uint64_t*>cnp.PyArray_DATA(groups))[i]
                if masks is not None:
                    filter.mask = (<uint64_t*>cnp.PyArray_DATA(masks))[i]
        finally:
            self.unlock()

    def shape(self, id):
        """The object's shape as it is placed now; for an array of ids, a Shapes array."""
        if not is_one(id):
            ids = read_ids(id)
            shapes = np.fromiter(map(self.shape, ids.ravel().tolist()), object, ids.size)
            return Shapes(shapes.reshape(np.shape(ids)))
        cdef int64_t wanted = read_id(id)
        self.lock()
        try:
            return shape_from(&entry_at(&self.store, known_slot(&self.store, wanted)).placed,
                              self.nestings.get(wanted))
        finally:
            self.unlock()

    def pose(self, id):
        """(x, y, angle); for an array of ids, an array of those."""
        if not is_one(id):
            ids = read_ids(id)
            return np.array([self.pose(one) for one in ids.flat]).reshape((*np.shape(ids), 3))
        cdef int64_t wanted = read_id(id)
        cdef Pose pose
        self.lock()
        try:
            pose = entry_at(&self.store, known_slot(&self.store, wanted)).pose
        finally:
            self.unlock()
        return pose.position.x, pose.position.y, pose.angle

    @property
    def ids(self):
        """The ids of all the objects, in rising order."""
        cdef int slot
        self.lock()
        try:
            return np.array([entry_at(&self.store, slot).id
                             for slot in range(self.store.entries.count)
                             if not entry_at(&self.store, slot).is_removed], np.int64)
        finally:
            self.unlock()

    def __len__(self):
        return self.store.live

    def __iter__(self):
        return iter(self.ids.tolist())

    def __contains__(self, id):
        if not is_one(id):
            return all([one in self for one in np.ravel(id).tolist()])
        if not hasattr(id, "__index__") or not 0 <= index(id) < 2**63:
            return False
        cdef int64_t wanted = index(id)
        self.lock()
        cdef bint is_known = slot_of(&self.store, wanted) >= 0
        self.unlock()
        return is_known

    cdef cnp.ndarray touching(self, int workers):
        if self.current_pairs is None:
            self.current_pairs = touching_pairs(&self.store, workers)
        return self.current_pairs

    def pairs(self, *, workers=1):
        """The (K, 2) ids of the objects that touch, sorted, low id first. Never two static ones."""
        cdef int threads = check_workers(workers)
        self.lock()
        try:
            return self.touching(threads).copy()
        finally:
            self.unlock()

    def step(self, *, workers=1):
        """The pairs that `began` and `ended` touching since the last step."""
        cdef int threads = check_workers(workers)
        self.lock()
        try:
            now = self.touching(threads)
            began = pairs_missing_from(now, self.stepped_pairs)
            ended, self.stepped_pairs = pairs_missing_from(self.stepped_pairs, now), now
        finally:
            self.unlock()
        return Events(began, ended)

    cdef int lock_scope(self, Scope* scope, object mask, object ignore) except -1:
        """Locks the world for one query, unless it raises."""
        if ignore is not None and not is_one(ignore):
            raise ValueError("ignore must be one id for one query")
        scope.store, scope.mask, scope.group = &self.store, read_bits(mask, "mask"), 0
        scope.ignore = -1 if ignore is None else read_id(ignore)
        self.lock()
        try:
            if scope.ignore != -1:
                known_slot(&self.store, scope.ignore)
            return refresh_indexes(&self.store)
        except BaseException:
            self.unlock()
            raise

    cdef object answer(self, WorldBatch batch, object workers):
        cdef const int64_t* ignored = <int64_t*>cnp.PyArray_DATA(batch.ignored)
        cdef int threads = check_workers(workers)
        self.lock()
        try:
            for i in range(cnp.PyArray_SIZE(batch.ignored)):
                if ignored[i] != -1:
                    known_slot(&self.store, ignored[i])
            refresh_indexes(&self.store)
            batch.scope.store = &self.store
            return batch.answer(threads)
        finally:
            self.unlock()

    def query(self, shape, mask=ALL, ignore=None, *, touching=True, margin=0):
        """The ids that a shape hits, rising. For an array of shapes, rows of (index, id)."""
        cdef Buffer ids = new_buffer()
        cdef Geom spare
        cdef Scope scope
        cdef Rule rule
        read_rule(touching, margin, &rule)
        if isinstance(shape, ShapeArray):
            return self.answer(query_batch(shape, rule, mask, ignore), 1)
        cdef const Geom* g = geom_of(shape, "shape", &spare)
        self.lock_scope(&scope, mask, ignore)
        try:
            find_hits(&scope, g, rule, &ids)
            return array_from(&ids, cnp.NPY_INT64)
        finally:
            self.unlock()
            free(ids.items)

    def raycast(self, origin, direction, max_distance=float("inf"), mask=ALL, ignore=None, *,
                workers=1):
        """As `collide.raycast`, with the id that was hit as `index`."""
        cdef Scope scope
        cdef Ray ray
        cdef Hit hit
        cdef double limit
        if not read_ray(origin, direction, max_distance, &ray, &limit):
            return self.answer(ray_batch(ray_operands(origin, direction, max_distance), False,
                                         mask, ignore), workers)
        check_workers(workers)
        self.lock_scope(&scope, mask, ignore)
        try:
            find_first_on_ray(&scope, &ray, limit, &hit)
        finally:
            self.unlock()
        return single_cast(RayHit, &hit)

    def raycast_all(self, origin, direction, max_distance=float("inf"), mask=ALL, ignore=None):
        """A list with the first RayHit on each object along the ray, nearest first.

        For arrays: the index of each hit's ray, and the flat RayHits.
        """
        cdef Buffer hits = new_buffer()
        cdef Scope scope
        cdef Ray ray
        cdef double limit
        if not read_ray(origin, direction, max_distance, &ray, &limit):
            return self.answer(ray_batch(ray_operands(origin, direction, max_distance), True,
                                         mask, ignore), 1)
        self.lock_scope(&scope, mask, ignore)
        try:
            try:
                find_all_on_ray(&scope, &ray, limit, &hits)
            finally:
                self.unlock()
            return casts_from(RayHit, &hits)
        finally:
            free(hits.items)

    def sweep(self, shape, motion, mask=ALL, ignore=None, *, turn=0, pivot=None, workers=1):
        """As `collide.sweep`, with the id that was hit as `index`. Nothing moves."""
        cdef Scope scope
        cdef Motion path
        cdef Hit hit
        if isinstance(shape, ShapeArray) or not read_motion(motion, turn, pivot, &path):
            return self.answer(sweep_batch(shape, motion_operands(motion, turn, pivot), mask,
                                           ignore), workers)
        check_workers(workers)
        cdef Shape mover = as_single(shape, "shape")
        self.lock_scope(&scope, mask, ignore)
        try:
            find_impact(&scope, &mover.geom, path, &hit)
        finally:
            self.unlock()
        return single_cast(SweepHit, &hit)

    def nearest(self, shape, k=1, max_distance=float("inf"), mask=ALL, ignore=None):
        """The `ids` and `distances` of up to k objects, nearest first.

        For an array of shapes they are (..., k), padded with -1 and inf.
        """
        cdef Buffer found = new_buffer()
        cdef Geom spare
        cdef Scope scope
        if index(k) < 0:
            raise ValueError(f"k must be 0 or more, not {k}")
        cdef Py_ssize_t most = min(index(k), 2**40)
        cdef double limit = checked_limit(max_distance)
        if isinstance(shape, ShapeArray):
            return self.answer(nearest_batch(shape, most, limit, mask, ignore), 1)
        cdef const Geom* g = geom_of(shape, "shape", &spare)
        self.lock_scope(&scope, mask, ignore)
        try:
            find_nearest(&scope, g, most, limit, &found)
            ids, distances = neighbour_columns(&found)
        finally:
            self.unlock()
            free(found.items)
        return Nearest(ids, distances)

    cdef object slide_one(self, int slot, Vec motion, uint64_t mask):
        cdef Buffer hits = new_buffer()
        cdef Pose pose
        try:
            refresh_indexes(&self.store)
            slide_mover(&self.store, slot, motion, mask, &pose, &hits)
            walls = casts_from(SweepHit, &hits)
            self.pose_slot(slot, &pose)
            return (pose.position.x, pose.position.y), walls
        finally:
            free(hits.items)

    def slide(self, id, motion, mask=ALL):
        """Move an object as far as it can go, and along what it hits; first free it if need be.

        It is stopped by the objects whose groups and masks agree with its own, if their group
        also shares a bit with `mask`. Leave pickups and triggers out of that.
        """
        cdef Vec move
        cdef uint64_t walls = read_bits(mask, "mask")
        cdef int64_t wanted = read_id(id)
        read_point(motion, "motion", &move)
        self.lock()
        try:
            position, hits = self.slide_one(known_slot(&self.store, wanted), move, walls)
        finally:
            self.unlock()
        return Slide(position, hits)

    def copy(self):
        """An independent world with the same objects, ids and pairs at the last step."""
        cdef World twin = type(self).__new__(type(self))
        self.lock()
        try:
            copy_store(&twin.store, &self.store)
            twin.nestings, twin.stepped_pairs = self.nestings.copy(), self.stepped_pairs
        finally:
            self.unlock()
        return twin

    def __copy__(self):
        return self.copy()

    def __deepcopy__(self, memo):
        return self.copy()

    def __reduce__(self):
        cdef World twin = self.copy()  # so that the lock is not held while making shapes
        return type(self), (), saved_state(&twin.store, twin.nestings, twin.stepped_pairs)

    def __setstate__(self, state):
        cdef World twin = World()
        cdef Store mine
        stepped_pairs = restore_state(&twin.store, twin.nestings, state)
        self.lock()
        mine, self.store = self.store, twin.store
        twin.store = mine
        self.nestings, self.stepped_pairs, self.current_pairs = twin.nestings, stepped_pairs, None
        self.unlock()

    def __repr__(self):
        return f"<World of {len(self)} objects>"

    def _repr_svg_(self):
        from collide._draw.svg import to_svg
        return to_svg(self)


cdef tuple neighbour_columns(const Buffer* found):
    cdef cnp.npy_intp count = found.count, i
    cdef cnp.ndarray ids = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INT64, 0)
    cdef cnp.ndarray distances = cnp.PyArray_EMPTY(1, &count, cnp.NPY_DOUBLE, 0)
    for i in range(count):
        (<int64_t*>cnp.PyArray_DATA(ids))[i] = (<Neighbour*>found.items)[i].id
        (<double*>cnp.PyArray_DATA(distances))[i] = (<Neighbour*>found.items)[i].distance
    return ids, distances
