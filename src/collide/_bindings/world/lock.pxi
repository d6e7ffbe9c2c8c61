# The lock that lets threads share a world.
#
# Python's own lock reads the clock even when it is free, which is a tenth of a short query. So
# threads count themselves in, and only one that finds another there waits on Python's lock, which
# serves as a semaphore. This is known as a benaphore.

from cpython cimport pythread
from libc.stdint cimport int64_t

from collide._engine.base.platform cimport load_count, lower_count, raise_count


cdef struct WorldLock:
    int64_t threads  # that hold it or wait for it
    int64_t holder  # that thread's id, or 0
    pythread.PyThread_type_lock turn  # locked, except while it is passed to a thread that waits


cdef int open_lock(WorldLock* lock) except -1:
    lock.turn = pythread.PyThread_allocate_lock()
    if lock.turn == NULL:
        raise MemoryError("cannot allocate a lock")
    pythread.PyThread_acquire_lock(lock.turn, pythread.WAIT_LOCK)
    return 0


cdef void close_lock(WorldLock* lock) noexcept:
    if lock.turn != NULL:
        pythread.PyThread_release_lock(lock.turn)
        pythread.PyThread_free_lock(lock.turn)


cdef inline int take_lock(WorldLock* lock) except -1:
    cdef int64_t thread = pythread.PyThread_get_thread_ident()
    # A signal handler or a finaliser can get here in the middle of another call.
    if load_count(&lock.holder) == thread:
        raise RuntimeError("the world is in the middle of another call on this thread")
    if raise_count(&lock.threads) > 1:
        with nogil:
            pythread.PyThread_acquire_lock(lock.turn, pythread.WAIT_LOCK)
    lock.holder = thread
    return 0


cdef inline void release_lock(WorldLock* lock) noexcept:
    lock.holder = 0
    if lower_count(&lock.threads) > 0:
        pythread.PyThread_release_lock(lock.turn)
