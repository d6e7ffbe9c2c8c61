# A lidar's beams, sorted by bearing, and a table that finds those between two bearings.
#
# Bearings are the pseudo-angles of `index/angular_bins.pxd`, in the sensor's own frame, so one
# table serves every pose. They are counted from the middle of the widest gap between two beams,
# which keeps every beam clear of the place where they wrap around.

from libc.math cimport INFINITY, fabs
from libc.stdlib cimport free, qsort

from collide._engine.base.memory cimport CACHE_LINE, aligned, allocate
from collide._engine.base.rotation cimport axis_at
from collide._engine.base.vec cimport Vec, greater, lesser, sign
from collide._engine.index.angular_bins cimport bearing_of


cdef enum:
    BEAM_GROUP = 8  # the vector loops take this many beams at a time


cdef struct Beams:
    int count
    double start  # the bearing from which the others are counted
    double largest_angle
    double sectors_per_unit
    bint are_in_order  # whether `places` only rotates them
    # These are in order of bearing. They are padded, with bearings that are infinite.
    double* bearings
    double* angles
    double* cosines
    double* sines
    int* places  # in that order, of each beam as the user gave them
    int* sector_starts  # the first beam that is in each sector of bearings or after it


cdef struct BeamOrder:
    double bearing
    int given


cdef struct BeamSpan:
    # The beams from `first` up to `stop`. If `wraps`, those from `first` on and those before
    # `stop`.
    int first
    int stop
    bint wraps


cdef inline int padded_count(int count) noexcept nogil:
    return (count + BEAM_GROUP - 1) & -BEAM_GROUP


cdef inline double bearing_from(double start, Vec direction) noexcept nogil:
    cdef double bearing = bearing_of(direction) - start
    return bearing + (4.0 if bearing < 0 else 0.0)


cdef inline bint wraps(double first, double last) noexcept nogil:
    """For the ends of a span of at most half a turn, which rounding may have swapped."""
    return first - last > 1


cdef inline double unflipped(double first, double last) noexcept nogil:
    """The first end. Those of a span with no width may have rounded to either side of the wrap."""
    return last if last - first > 3 else first


cdef inline int sector_start(const Beams* beams, double bearing, int later) noexcept nogil:
    """The first beam of the sector that holds the bearing, or of one so much later."""
    return beams.sector_starts[<int>(bearing * beams.sectors_per_unit) + later]


cdef inline int first_beam_from(const Beams* beams, double bearing) noexcept nogil:
    cdef int beam = sector_start(beams, bearing, 0)
    beam += beams.bearings[beam] < bearing  # evenly spread beams need no more than this
    while beams.bearings[beam] < bearing:
        beam += 1
    return beam


cdef inline BeamSpan beams_between(const Beams* beams, double first, double last,
                                   double slack) noexcept nogil:
    """Counter-clockwise from one bearing to another, at most half a turn on, and a slack beyond."""
    cdef BeamSpan span
    first = unflipped(first, last)
    span.first = first_beam_from(beams, greater(first - slack, 0))
    span.stop = first_beam_from(beams, lesser(last + slack, 4))
    span.wraps = wraps(first, last)
    return span


cdef inline int compare_beams(const void* first, const void* second) noexcept nogil:
    cdef const BeamOrder* a = <const BeamOrder*>first
    cdef const BeamOrder* b = <const BeamOrder*>second
    return sign(a.bearing - b.bearing) or a.given - b.given


cdef inline int after_widest_gap(const BeamOrder* order, int count, double* middle) noexcept nogil:
    cdef double widest = order[0].bearing + 4 - order[count - 1].bearing
    cdef int after = 0, i
    for i in range(1, count):
        if order[i].bearing - order[i - 1].bearing > widest:
            widest, after = order[i].bearing - order[i - 1].bearing, i
    middle[0] = order[after].bearing - 0.5 * widest
    middle[0] += 4 if middle[0] < 0 else 0
    return after


cdef inline void fill_beams(Beams* beams, const double* angles, BeamOrder* order,
                            int sectors) noexcept nogil:
    cdef int count = beams.count, sector = 0, given, i
    cdef Vec axis
    for i in range(count):
        order[i].bearing, order[i].given = bearing_of(axis_at(angles[i])), i
    qsort(order, count, sizeof(BeamOrder), compare_beams)
    cdef int first = after_widest_gap(order, count, &beams.start)
    beams.largest_angle, beams.sectors_per_unit = 0, sectors // 4
    for i in range(count):
        given = order[(first + i) % count].given
        axis, beams.places[given] = axis_at(angles[given]), i
        beams.angles[i], beams.cosines[i], beams.sines[i] = angles[given], axis.x, axis.y
        beams.bearings[i] = bearing_from(beams.start, axis)
        beams.largest_angle = greater(beams.largest_angle, fabs(angles[given]))
        while sector <= <int>(beams.bearings[i] * beams.sectors_per_unit):
            beams.sector_starts[sector], sector = i, sector + 1
    for i in range(count, padded_count(count + 1)):
        beams.bearings[i], beams.cosines[i], beams.sines[i] = INFINITY, 1, 0
    for i in range(sector, sectors + 2):
        beams.sector_starts[i] = count
    beams.are_in_order = True
    for i in range(count):
        beams.are_in_order &= beams.places[i] == (beams.places[0] + i) % count


cdef inline Beams* build_beams(const double* angles, int count) except NULL nogil:
    """There must be at least one. One `free` releases the table."""
    cdef int sectors = 4 * count
    cdef size_t length = padded_count(count + 1)
    cdef BeamOrder* order = <BeamOrder*>allocate(count, sizeof(BeamOrder))
    cdef Beams* beams
    try:
        beams = <Beams*>allocate(1, sizeof(Beams) + CACHE_LINE + 4 * length * sizeof(double)
                                 + (<size_t>count + sectors + 2) * sizeof(int))
        beams.count, beams.bearings = count, <double*>aligned(beams + 1)
        beams.angles = beams.bearings + length
        beams.cosines, beams.sines = beams.angles + length, beams.angles + 2 * length
        beams.places = <int*>(beams.sines + length)
        beams.sector_starts = beams.places + count
        fill_beams(beams, angles, order, sectors)
        return beams
    finally:
        free(order)
