from cpython.exc cimport PyErr_CheckSignals
from cpython.time cimport monotonic


cdef inline int poll_signals(double* polled) except -1 nogil:
    """Lets Ctrl-C through. `polled` starts at 0. The GIL may be slow to get, so it asks rarely."""
    cdef double now = monotonic()
    if polled[0] == 0:
        polled[0] = now
    elif now - polled[0] > 0.05:
        with gil:
            PyErr_CheckSignals()
        polled[0] = monotonic()
    return 0
