# Lets Ctrl-C stop a long call, with or without the GIL, on any thread.
#
# A loop that may run long calls `check_interrupt` with the work that it does. Each thread counts
# its own work, so nothing is passed down the calls and no cache line is shared. Now and then the
# thread reads the clock, and more rarely still it takes the GIL and runs Python's signal handlers.
# Only the main thread gets signals, so the others watch the stop flag of the task they work on.

from cpython.exc cimport PyErr_CheckSignals
from cpython.time cimport monotonic
from libc.stdint cimport int64_t

from collide._engine.base.constants cimport SIGNAL_INTERVAL, WORK_PER_POLL
from collide._engine.base.platform cimport add_atomically


cdef extern from * nogil:
    """
    typedef struct { int64_t work; double polled; int64_t *stop_flag; } Interrupts;
    #if defined(_MSC_VER)
    static __declspec(thread) Interrupts thread_interrupts;
    #else
    static __thread Interrupts thread_interrupts;
    #endif
    """
    ctypedef struct Interrupts:
        int64_t work  # since the clock was last read
        double polled  # when signals were last handled
        int64_t* stop_flag
    Interrupts thread_interrupts


cdef inline int check_interrupt(int64_t work) except -1 nogil:
    """`work` counts steps of up to about 200 ns, such as edges tried. Too high a count is safe."""
    cdef Interrupts* own = &thread_interrupts
    own.work += work
    return poll_interrupt(own) if own.work >= WORK_PER_POLL else 0


cdef inline int poll_interrupt(Interrupts* own) except -1 nogil:
    own.work = 0
    if own.stop_flag != NULL and add_atomically(own.stop_flag, 0):
        with gil:
            raise InterruptedError("another thread of this call has stopped")
    if monotonic() - own.polled > SIGNAL_INTERVAL:
        with gil:
            PyErr_CheckSignals()
        own.polled = monotonic()
    return 0


cdef inline int64_t* watch_stop_flag(int64_t* flag) noexcept nogil:
    """From now on this thread stops once the flag is not zero. Returns the last one, to restore."""
    cdef Interrupts* own = &thread_interrupts
    own.stop_flag, flag = flag, own.stop_flag
    return flag
