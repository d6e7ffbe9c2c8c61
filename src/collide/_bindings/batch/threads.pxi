# Runs a range of work in chunks, without the GIL, on one thread or several.
#
# Threads are started for each call and joined before it returns: a kept pool, or OpenMP, would hang
# in a forked child. They are bare threads, since Ctrl-C inside the Python code of `Thread.start` or
# `Thread.join` loses track of a thread that still runs.

cimport cython
from libc.stdint cimport int64_t

from collide._engine.base.constants cimport MAX_WORKERS, WORK_PER_POLL
from collide._engine.base.platform cimport add_atomically
from collide._engine.base.signals cimport check_interrupt, watch_stop_flag

import os
from _thread import allocate_lock, start_new_thread
from operator import index


cdef inline int check_workers(object workers) except -1:
    """`worker_count`, quick for the default."""
    return 1 if type(workers) is int and workers == 1 else worker_count(workers)


cdef int worker_count(object workers) except -1:
    if not hasattr(workers, "__index__"):
        raise TypeError(f"workers must be an integer, not {type(workers).__name__}")
    count = index(workers)
    if count == -1:
        usable = getattr(os, "sched_getaffinity", None)
        count = len(usable(0)) if usable else os.cpu_count() or 1
    if count < 1:
        raise ValueError(f"workers must be 1 or more, or -1 for all cores, not {workers}")
    return min(count, <int>MAX_WORKERS)


@cython.internal
cdef class Task:
    """A subclass's `work` is one thread's job: it does chunks for as long as `claim` gives any."""

    cdef Py_ssize_t total
    cdef Py_ssize_t grain
    cdef int64_t claimed
    cdef int64_t failures
    cdef list copies  # of arrays, which the work reads through pointers

    cdef int keep(self, list copies) except -1:
        if copies is not None:
            self.copies = copies + (self.copies or [])
        return 0

    cdef int work(self) except -1 nogil:
        return 0

    cdef int claim(self, Py_ssize_t* start, Py_ssize_t* stop) except -1 nogil:
        start[0] = add_atomically(&self.claimed, self.grain) - self.grain
        if start[0] >= self.total or add_atomically(&self.failures, 0):
            return False
        stop[0] = min(start[0] + self.grain, self.total)
        if start[0] > 0:
            check_interrupt(WORK_PER_POLL)  # a chunk is long enough to hide a look at the clock
        return True

    def _work_and_report(self, list errors):
        cdef int64_t* outer_flag = watch_stop_flag(&self.failures)
        try:
            with nogil:
                self.work()
        except BaseException as error:
            errors.append(error)  # first, since stopping the others may make them raise
            add_atomically(&self.failures, 1)
        finally:
            watch_stop_flag(outer_flag)

    def _work_on_thread(self, list errors, running):
        try:
            self._work_and_report(errors)
        finally:
            running.release()

    cdef int run(self, Py_ssize_t total, Py_ssize_t grain, int workers) except -1:
        self.total, self.grain, self.claimed = total, grain, 0
        if total <= grain:  # too brief to be worth handing over the GIL
            return self.work()
        errors, threads = [], []
        try:
            # Starting a thread costs about as much as a few chunks.
            for _ in range(min(workers - 1, total // (4 * grain))):
                start_thread(self, errors, threads)
            self._work_and_report(errors)
        except BaseException:
            add_atomically(&self.failures, 1)
            raise
        finally:
            join_all(threads, errors, &self.failures)
        if errors:
            raise errors.pop(0)
        return 0


cdef int start_thread(Task task, list errors, list threads) except -1:
    """Lists a lock that is held for as long as the new thread works."""
    running = allocate_lock()
    running.acquire()
    threads.append(running)
    try:
        start_new_thread(task._work_on_thread, (errors, running))
    except BaseException:
        running.release()
        raise
    return 0


cdef int join_all(list threads, list errors, int64_t* failures) except -1:
    """Waits through Ctrl-C too, since the threads use memory that the caller is about to free."""
    for running in threads:
        while running.locked():
            try:
                running.acquire()
                running.release()
            except BaseException as error:
                errors.insert(0, error)
                add_atomically(failures, 1)
    return 0
