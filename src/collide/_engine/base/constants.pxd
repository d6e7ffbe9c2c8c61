# Every tolerance and cap of the engine, with its reason.

cdef extern from * nogil:
    # The largest relative error of one rounding, 2**-53.
    const double EPSILON "1.1102230246251565e-16"
    # Exact predicates have degree four, and this limit keeps them clear of overflow.
    const double MAX_MAGNITUDE "1e50"
    const double MAX_ANGLE "1e9"
    # Stands in for zero in a divisor.
    const double TINY "1e-300"


# Convex decomposition.

cdef extern from * nogil:
    # With smaller coordinates than this, the exact predicates could underflow.
    const double MIN_MAGNITUDE "1e-60"


cdef enum:
    # Keeps the numbers of half-edges within an int, even after snap rounding.
    MAX_EDGES = 100_000_000
    # A polygon can cross itself a quadratic number of times. This many take a few seconds.
    MAX_CROSSINGS = 1_000_000
    # A crossing bends two edges. Edges that lie along each other bend at each other's ends too.
    MAX_BENDS = 4 * MAX_CROSSINGS
    # Between two dense curves, the Delaunay flips needed grow as the square of the points. Stopping
    # early leaves thinner triangles, which are still right.
    FLIPS_PER_EDGE = 16


# Arrays of shapes.

cdef extern from * nogil:
    # A block holds a placed Rect by its centre, which can pass MAX_MAGNITUDE at other poses than
    # its corner does. A Rect that reaches this far is placed a row at a time instead.
    const double MAX_BLOCK_RECT_MAGNITUDE "1e30"


cdef enum:
    # The most axes that NumPy 1 allows an array. A result may need two of them for itself.
    MAX_DIMS = 32
    # More threads than this cost more to start than they save.
    MAX_WORKERS = 256
