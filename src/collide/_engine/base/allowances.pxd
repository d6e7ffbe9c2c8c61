# Contact, sweeps and movers.

cdef extern from * nogil:
    # The tolerance of two convex pieces is this share of their largest coordinate: 32 ulps. It is
    # several times the rounding in a Minkowski difference, and an overlap up to it is a touch.
    const double TOLERANCE "(64 * 1.1102230246251565e-16)"

    # These are in tolerances, and each must stay below the next, as `allowances_rise` checks.
    # Within this of a line, a point is on neither side of it.
    const double ON_LINE "0.1"
    # Results are rounded outwards by this, so that applying one never leaves an overlap.
    const double PADDING "0.25"
    # Two pieces with no area stop this far apart, since only the gap tells which side each is on.
    # It is also the widest crack between two pieces that is still a seam.
    const double LINE_GAP "2.0"
    # A piece no wider than this could graze both sides of a seam. A mover that slides is given a
    # skin this thick where it has no area, so that it never can.
    const double SKIN "3.0"
    # What is this close touches. It covers every gap that a sweep or a slide leaves.
    const double NEAR "4.0"
    # A way along a face is tried this far above it, which is inside the far side of any seam.
    const double LIFT "8.0"
    # A push-out of rounding errors may be this long, as a narrow notch magnifies them.
    const double MAX_ROUNDING_PUSH "256.0"
    # A trial move: far above rounding, and far below any real feature.
    const double STRIDE "4096.0"
    # A number that is a multiple of this, but for rounding, is taken to be meant as that.
    const double SHORT_NUMBER_STEP "1e6"

    # A direction this near to a face's own is along it, and not into it.
    const double PARALLEL "(16 * 1.1102230246251565e-16)"
    # A share of a motion or of a unit vector below this is only rounding.
    const double NEGLIGIBLE "1e-9"
    # A turning sweep stops within this share of the mover's size. The documented gap is ten times
    # it.
    const double TURNING_GAP "1e-10"
    # The work of a turning sweep grows with the number of revolutions.
    const double MAX_TURN "1e4"
    # The slop is this share of a mover's shorter side. A ledge or a squeeze under it is noise.
    const double SLOP "(1 / 1024.0)"
    # The sine of an angle that is too low to take a mover past the slop within a few slops' way.
    const double SLIGHT_SLANT "0.05"
    # A push-out of noise may be this many times its depth, as in a notch of 7 degrees.
    const double MAX_NOISE_PUSH "16.0"
    # A character's push-out may be this many times its depth, which takes it up a slope of
    # 75 degrees. If it needs more, it is being crushed.
    const double MAX_WALKER_PUSH "4.0"
    # A character follows an arc by tangents of this share of its radius, which turn by 3.6 degrees.
    const double ARC_STRIDE "0.0625"
    # A face is on a one-way object's open side if it looks within 75 degrees of that way. So the
    # end of a plank that tilts a little is no wall.
    const double ONE_WAY_COSINE "0.25"

cdef enum:
    # Far more steps than any real turning sweep takes. Reaching it raises an error.
    MAX_ADVANCEMENT_STEPS = 10_000_000
    # A slide turns once at each wall that it meets. Reaching this leaves it `stuck`.
    MAX_SLIDE_TURNS = 1_000_000


cdef inline bint allowances_rise() noexcept nogil:
    return 0 < ON_LINE < PADDING < 1 < LINE_GAP < SKIN < NEAR < LIFT < MAX_ROUNDING_PUSH < STRIDE


# Convex rings in lanes. What is past one of these goes to the general code.

cdef extern from * nogil:
    # Features are clearly the nearest if the others are further by this share of the two shapes'
    # extent. Its square is still far above the rounding in a squared distance.
    const double CLEARLY_NEAREST "1e-6"
    # A quarter of this turn is within the range of `small_axis`.
    const double MAX_LANE_TURN "3.141592653589793"


cdef enum:
    # SAT is quadratic, so with more vertices than this the general code is quicker for one pair.
    MAX_RING = 12
    # A turning sweep follows so many edges, and tries another after so many steps along one.
    MAX_EDGES_FOLLOWED = 8
    MAX_STEPS_ON_EDGE = 8
