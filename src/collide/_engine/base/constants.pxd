# Every tolerance and cap of the engine, with its reason.

cdef extern from * nogil:
    # The largest relative error of one rounding, 2**-53.
    const double EPSILON "1.1102230246251565e-16"
    # Exact predicates have degree four, and this limit keeps them clear of overflow.
    const double MAX_MAGNITUDE "1e50"
    const double MAX_ANGLE "1e9"
    # Stands in for zero in a divisor.
    const double TINY "1e-300"
