# The World class: its arguments, its lock, and copying and pickling.

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t
from libc.stdlib cimport free

from collide._engine.base.memory cimport Buffer, new_buffer
from collide._engine.base.rotation cimport Pose
from collide._engine.base.vec cimport Vec, vec
from collide._engine.cast.motion cimport Motion
from collide._engine.cast.ray_passes cimport RayOptions
from collide._engine.cast.raycast cimport Hit, Ray
from collide._engine.cast.rotating_toi cimport next_step
from collide._engine.cast.sweep cimport find_impact
from collide._engine.index.filter cimport CollisionFilter
from collide._engine.index.proxies cimport Proxy, proxy_at
from collide._engine.move.mover cimport Mover, close_mover, open_mover
from collide._engine.overlap.rule cimport Rule, rule_of
from collide._engine.scene.rays cimport find_all_on_ray, scene_raycast
from collide._engine.scene.scene cimport Scene, shape_scene, world_scene
from collide._engine.shape.geom cimport Geom
from collide._engine.world.entry cimport Entry, can_pose, new_object
from collide._engine.world.hits cimport note_step
from collide._engine.world.queries cimport find_hits, find_nearest
from collide._engine.world.scope cimport Scope
from collide._engine.world.store cimport (
    Store, close_store, compact_if_due, copy_store, entry_at, expect_casts, refresh_indexes,
    remove_slots, set_floor, set_pose, slot_of, swap_stores,
)

from operator import index

import numpy as np

from collide._records import Events, Nearest


cdef inline bint is_one(object value) except -1:
    return type(value) is int or type(value) is float or not is_many(value, 0)


cdef class World:
    """Objects that are kept from frame to frame. It detects; forces stay with the user.

    `touching` and `margin` say which objects are a pair, as in `intersects`. A call that raises
    changes nothing. Any number of threads may share a world.
    """

    cdef Store store
    cdef Mover mover  # kept for its memory
    cdef Nestings nestings
    cdef Rule rule  # of `pairs` and `step`
    cdef StepState stepped
    cdef tuple upcoming  # the last result of `stepped.advanced`, or None
    cdef int64_t upcoming_at  # the store's clock then
    cdef WorldLock guard
    cdef object __weakref__

    def __cinit__(self):
        open_lock(&self.guard)
        self.nestings, self.rule, self.stepped = Nestings(), rule_of(True, 0), NEVER_STEPPED
        open_mover(&self.mover)

    def __init__(self, *, touching=True, margin=0):
        cdef Rule rule
        read_rule(touching, margin, &rule)
        self.lock()
        self.rule, self.upcoming = rule, None
        self.store.has_all_changed, self.store.stepped_at = True, -1  # in case it is called again
        self.unlock()

    @property
    def touching(self):
        """Whether objects that only touch are a pair."""
        return self.rule.touching

    @property
    def margin(self):
        """Objects with a gap of at most this are a pair."""
        return self.rule.margin

    def __dealloc__(self):
        close_mover(&self.mover)
        close_store(&self.store)
        close_lock(&self.guard)

    cdef int lock(self) except -1:
        return take_lock(&self.guard)

    cdef void unlock(self) noexcept:
        release_lock(&self.guard)

    def add(self, shapes, group=1, mask=ALL, static=False, x=0, y=0, angle=0, *, one_way=None):
        """Add one shape and get its id, or an array or list of shapes and get an array of ids.

        Two objects collide if each one's group shares a bit with the other's mask. `x`, `y` and
        `angle` are the first pose. `one_way` points to the only side from which it stops a slide
        or a walk. Any of these may be an array too.
        """
        shapes = shapes_argument(shapes)
        if (isinstance(shapes, Shape) and is_one(group) and is_one(mask) and is_one(static)
                and is_one(x) and is_one(y) and is_one(angle)
                and (one_way is None or not is_many_points(one_way))):
            return self.add_one(shapes, read_filter(group, mask), static, x, y, angle, one_way)
        cdef Additions additions = Additions(shapes, group, mask, static, x, y, angle, one_way)
        self.lock()
        try:
            return additions.add_to(&self.store, self.nestings)
        finally:
            self.unlock()

    cdef object add_one(self, Shape shape, CollisionFilter filter, bint static, x, y, angle,
                        one_way):
        cdef Vec side = vec(0, 0)
        cdef Pose pose
        read_pose(x, y, angle, &pose)
        if one_way is not None:
            read_pair(one_way, "one_way", &side)
        cdef Entry model = new_object(pose, filter, static, unit_side(side))
        self.lock()
        try:
            return add_object(&self.store, self.nestings, &model, shape)
        finally:
            self.unlock()

    cdef int pose_slot(self, int slot, const Pose* pose) except -1:
        if not can_pose(entry_at(&self.store, slot), pose.position, pose.angle):
            raise ValueError("the placed shape is past a limit: 1e50 for x and y, 1e9 for angle")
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
            self.pose_slot(slot, &pose)
            return set_floor(&self.store, slot, -1, NULL)
        finally:
            self.unlock()

    def move(self, ids, x, y, angle=None):
        """Each object is now its added shape `.at(x, y, angle)`. None keeps the angle."""
        if is_one(ids):
            self.move_one(read_id(ids), x, y, angle)
            return
        ids = read_ids(ids)
        shape = ids.shape
        x, y = spread_numbers(x, "x", shape), spread_numbers(y, "y", shape)
        angle = None if angle is None else spread_numbers(angle, "angle", shape)
        self.lock()
        try:
            move_slots(&self.store, known_slots(&self.store, ids), x, y, angle)
        finally:
            self.unlock()

    def remove(self, ids):
        """Remove one object or many. Their pairs end at the next step."""
        cdef cnp.ndarray slots
        ids = read_ids(ids)
        self.lock()
        try:
            compact_if_due(&self.store)
            slots = known_slots(&self.store, ids)
            remove_slots(&self.store, <int*>cnp.PyArray_DATA(slots), slots.shape[0])
            if self.nestings.by_id:
                self.nestings.update(dict.fromkeys(ids.ravel().tolist()))
        finally:
            self.unlock()

    def regroup(self, ids, group=None, mask=None):
        """Change the group or the mask of one object or many. None keeps it."""
        ids = read_ids(ids)
        groups = None if group is None else spread_bits(group, "group", ids.shape)
        masks = None if mask is None else spread_bits(mask, "mask", ids.shape)
        self.lock()
        try:
            regroup_slots(&self.store, known_slots(&self.store, ids), groups, masks)
        finally:
            self.unlock()

    def reshape(self, ids, shapes):
        """Give one object or many a new shape, in place of the one added. All else stays."""
        ids, shapes = read_ids(ids), shapes_argument(shapes)
        if isinstance(shapes, ShapeArray) and shapes.shape != ids.shape:
            rows = spread(np.arange(shapes.size).reshape(shapes.shape), "shapes", ids.shape)
            shapes = shapes.ravel()[rows]
        cdef ShapeColumn column = ShapeColumn(shapes)
        self.lock()
        try:
            reshape_slots(&self.store, self.nestings, known_slots(&self.store, ids), column)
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
                              self.nestings.by_id.get(wanted))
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
        return pose_tuple(pose)

    @property
    def ids(self):
        """The ids of all the objects, in rising order."""
        cdef const Proxy* proxy
        cdef int64_t[::1] out
        cdef int count = 0, slot
        self.lock()
        try:
            ids = np.empty(self.store.live, np.int64)
            out = ids
            for slot in range(self.store.count):
                proxy = proxy_at(&self.store.table, slot)
                if proxy.object != NULL:
                    out[count], count = proxy.id, count + 1
            return ids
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

    cdef tuple next_step(self, int workers):
        if self.upcoming is None or self.upcoming_at != self.store.clock:
            compact_if_due(&self.store)
            self.upcoming = self.stepped.advanced(&self.store, self.rule, workers)
            self.upcoming_at = self.store.clock
        return self.upcoming

    def pairs(self, *, workers=1):
        """The (K, 2) ids that `step` would see as pairs, sorted, low id first."""
        cdef int threads = check_workers(workers)
        self.lock()
        try:
            return (<StepState>self.next_step(threads)[0]).pairs.whole().copy()
        finally:
            self.unlock()

    def step(self, *, workers=1):
        """The pairs that `began` and `ended` touching since the last step."""
        cdef int threads = check_workers(workers)
        self.lock()
        try:
            self.stepped, began, ended = self.next_step(threads)
            self.upcoming = None
            note_step(&self.store)
        finally:
            self.unlock()
        return Events(began, ended)

    cdef int lock_scope(self, Scope* scope, object mask, object ignore,
                        bint is_cast=False) except -1:
        """Locks the world for one query, unless it raises."""
        if ignore is not None and not is_one(ignore):
            raise ValueError("ignore must be one id for one query")
        scope.store, scope.mask, scope.group = &self.store, read_bits(mask, "mask"), 0
        scope.ignore = -1 if ignore is None else read_id(ignore)
        self.lock()
        try:
            check_ignored(&self.store, scope.ignore)
            return expect_casts(&self.store, 1) if is_cast else refresh_indexes(&self.store)
        except BaseException:
            self.unlock()
            raise

    cdef object answer(self, WorldBatch batch, object workers):
        cdef const int64_t* ignored = <int64_t*>cnp.PyArray_DATA(batch.ignored)
        cdef int threads = check_workers(workers)
        self.lock()
        try:
            for i in range(cnp.PyArray_SIZE(batch.ignored)):
                check_ignored(&self.store, ignored[i])
            if batch.is_cast:
                expect_casts(&self.store, batch.size)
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
                solid=True, min_distance=0, workers=1):
        """As `collide.raycast`, with the id that was hit as `index`."""
        cdef RayOptions options = read_ray_options(solid, min_distance)
        cdef Scene scene = shape_scene(NULL)
        cdef Ray ray
        cdef Hit hit
        cdef double limit
        if not read_ray(origin, direction, max_distance, &ray, &limit):
            return self.answer(ray_batch(ray_operands(origin, direction, max_distance), options,
                                         False, mask, ignore), workers)
        check_workers(workers)
        self.lock_scope(&scene.scope, mask, ignore, True)
        try:
            scene_raycast(&scene, &ray, limit, options, &hit)
        finally:
            self.unlock()
        return single_cast(RayHit, &hit)

    def raycast_all(self, origin, direction, max_distance=float("inf"), mask=ALL, ignore=None, *,
                    solid=True, min_distance=0):
        """A list with the first RayHit on each object along the ray, nearest first.

        For arrays: the index of each hit's ray, and the flat RayHits.
        """
        cdef RayOptions options = read_ray_options(solid, min_distance)
        cdef Scene scene = shape_scene(NULL)
        cdef Buffer hits = new_buffer()
        cdef Ray ray
        cdef double limit
        if not read_ray(origin, direction, max_distance, &ray, &limit):
            return self.answer(ray_batch(ray_operands(origin, direction, max_distance), options,
                                         True, mask, ignore), 1)
        self.lock_scope(&scene.scope, mask, ignore, True)
        try:
            try:
                find_all_on_ray(&scene, &ray, limit, options, &hits)
            finally:
                self.unlock()
            return casts_from(RayHit, &hits)
        finally:
            free(hits.items)

    def scan(self, x, y, angle, beams, max_distance=float("inf"), mask=ALL, ignore=None, *,
             workers=1):
        """As `collide.scan`, with an id to `ignore` for each pose."""
        cdef int threads = check_workers(workers)
        cdef Scan task = Scan()
        cdef Py_ssize_t row
        cdef Scope scope
        task.read(x, y, angle, beams, max_distance, ignore, 0)
        self.lock_scope(&scope, mask, None)
        try:
            for row in range(task.count):
                check_ignored(&self.store, task.poses[row].ignored)
            task.scene = world_scene(&scope)
            return task.distances(threads)
        finally:
            self.unlock()

    def sweep(self, shape, motion, mask=ALL, ignore=None, *, turn=0, pivot=None,
              stop_at_penetration=True, workers=1):
        """As `collide.sweep`, with the id that was hit as `index`. Nothing moves."""
        cdef Scope scope
        cdef Motion path
        cdef Hit hit
        if isinstance(shape, ShapeArray) or not read_motion(motion, turn, pivot, &path):
            return self.answer(sweep_batch(shape, motion_operands(motion, turn, pivot),
                                           stop_at_penetration, mask, ignore), workers)
        path.stops_at_penetration = stop_at_penetration
        check_workers(workers)
        cdef Shape mover = as_single(shape, "shape")
        self.lock_scope(&scope, mask, ignore, True)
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
        cdef Py_ssize_t most = neighbour_count(k)
        cdef double limit = checked_limit(max_distance)
        if isinstance(shape, ShapeArray):
            return self.answer(nearest_batch(shape, most, limit, mask, ignore), 1)
        cdef const Geom* g = geom_of(shape, "shape", &spare)
        self.lock_scope(&scope, mask, ignore)
        try:
            try:
                find_nearest(&scope, g, most, limit, &found)
            finally:
                self.unlock()
            return listed_neighbours(&found)
        finally:
            free(found.items)

    cdef object move_objects(self, object ids, object motion, const MoveOptions* options):
        cdef int64_t wanted = 0
        cdef Vec move
        cdef bint is_single = is_one(ids)
        if is_single:
            wanted = read_id(ids)
            read_point(motion, "motion", &move)
        else:
            ids = read_ids(ids)
            motion = read_motions(motion, np.shape(ids))
        self.lock()
        try:
            if is_single:
                return move_one_object(&self.store, known_slot(&self.store, wanted), move, options,
                                       &self.mover)
            return move_many_objects(&self.store, ids, motion, options, &self.mover)
        finally:
            self.unlock()

    def slide(self, id, motion, mask=ALL, *, max_push=None):
        """Move an object as far as it can go, and along what it hits; first free it if need be.

        It is stopped by the objects whose groups and masks agree with its own, if their group
        also shares a bit with `mask`. Leave pickups and triggers out of that. It is pushed out of
        an overlap by at most `max_push`, by default its own size, and is else `stuck`.
        """
        cdef MoveOptions options
        read_move_options(mask, max_push, &options)
        return self.move_objects(id, motion, &options)

    def walk(self, id, motion, mask=ALL, *, up=(0, 1), max_slope=0.8726646259971648, step=0,
             drop=False, max_push=None):
        """`slide` for a character: `motion` along `up` is its jump or fall, and the rest its walk.

        It stands on slopes of up to `max_slope`, in radians, takes ledges of up to
        `step`, and rides on its floor. With `drop` it passes down through one-way objects.
        """
        cdef MoveOptions options
        read_move_options(mask, max_push, &options)
        read_gait(up, max_slope, step, drop, &options)
        return self.move_objects(id, motion, &options)

    def copy(self):
        """An independent world in the same state. The two share all that neither changes."""
        cdef World twin = type(self).__new__(type(self))
        self.lock()
        try:
            copy_store(&twin.store, &self.store)
            twin.nestings, twin.rule, twin.stepped = self.nestings.copy(), self.rule, self.stepped
        finally:
            self.unlock()
        return twin

    def __copy__(self):
        return self.copy()

    def __deepcopy__(self, memo):
        return self.copy()

    def __reduce__(self):
        cdef World twin = self.copy()  # so that the lock is not held while making shapes
        return type(self), (), saved_state(&twin.store, twin.nestings, twin.rule, twin.stepped)

    def __setstate__(self, state):
        cdef World twin = World()
        stepped = restore_state(&twin.store, twin.nestings, &twin.rule, state)
        self.lock()
        swap_stores(&self.store, &twin.store)
        self.nestings, self.rule = twin.nestings, twin.rule
        self.stepped, self.upcoming = stepped, None
        self.unlock()

    def __repr__(self):
        return f"<World of {len(self)} objects>"

    def _repr_svg_(self):
        from collide._draw.svg import to_svg
        return to_svg(self)
