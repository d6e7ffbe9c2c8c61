# Which of a compound's few discs is nearest to each row of a block of discs, by trying them all.
#
# Square roots set the speed, and they are several times quicker in float32. So this is a filter: it
# ranks the discs roughly, measured from the compound's centre in units of its size, and names the
# best only if the next is further by more than the error.

from libc.math cimport fabs, sqrtf

from collide._engine.base.aabb cimport centre_of, longer_side
from collide._engine.base.constants cimport MIN_MAGNITUDE
from collide._engine.base.vec cimport Vec, clamp, minus, times
from collide._engine.index.bvh cimport NO_ITEM
from collide._engine.shape.geom cimport Geom
from collide._simd.block cimport COLUMN_LENGTH, Block
from collide._simd.derive cimport radii_of
from collide._simd.filters cimport centre_in


cdef inline void find_nearest_of_few(Block* queries, int count, const Geom* scene, int* nearest,
                                     double* others) noexcept nogil:
    """Gives each row its disc or NO_ITEM, and a lower bound on its gap to all the other discs."""
    cdef const double* radii = radii_of(queries)
    cdef Vec origin = centre_of(scene.box), offset
    cdef double size = longer_side(scene.box) + MIN_MAGNITUDE, error
    cdef float x[COLUMN_LENGTH]
    cdef float y[COLUMN_LENGTH]
    cdef float least[COLUMN_LENGTH]
    cdef float second[COLUMN_LENGTH]
    cdef int numbers[COLUMN_LENGTH]
    cdef float disc_x, disc_y, radius, gap
    cdef int disc, i
    for i in range(count):
        offset = times(minus(centre_in(queries, i), origin), 1 / size)
        # So far away, the error exceeds any difference between the discs.
        x[i], y[i] = <float>clamp(offset.x, -1e9, 1e9), <float>clamp(offset.y, -1e9, 1e9)
        least[i], second[i], numbers[i] = 1e10, 1e10, 0
    for disc in range(scene.count):
        offset = times(minus(scene.parts[disc].fields.position, origin), 1 / size)
        disc_x, disc_y = <float>offset.x, <float>offset.y
        radius = <float>(scene.parts[disc].radius / size)
        for i in range(count):
            gap = sqrtf((x[i] - disc_x) * (x[i] - disc_x)
                        + (y[i] - disc_y) * (y[i] - disc_y)) - radius
            numbers[i] = max(numbers[i], disc if gap < least[i] else 0)
            second[i] = min(second[i], max(least[i], gap))
            least[i] = min(least[i], gap)
    for i in range(count):
        # Each gap errs by under 8 roundings of float32, 2**-24 each, of the numbers in it.
        error = 2.0 ** -20 * (fabs(x[i]) + fabs(y[i]) + 2 + radii[i] / size)
        nearest[i] = numbers[i] if <double>second[i] - least[i] > 2 * error else <int>NO_ITEM
        others[i] = (second[i] - error) * size - radii[i]
