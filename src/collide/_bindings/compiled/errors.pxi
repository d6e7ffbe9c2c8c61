# Errors in the C interface, whose callers may have no GIL and no Python thread.

from cpython.exc cimport PyErr_Occurred
from libc.string cimport strncpy

from collide.capi.header cimport COLLIDE_BAD_KIND, COLLIDE_BAD_VALUE, COLLIDE_NO_MEMORY


cdef extern from "Python.h" nogil:
    void* PyGILState_GetThisThreadState()
    void* PyInterpreterState_Main()
    void* PyThreadState_New(void* interpreter)


cdef extern from * nogil:
    """
    #if defined(_MSC_VER)
    static __declspec(thread) char error_message[256];
    #else
    static __thread char error_message[256];
    #endif
    """
    char error_message[256]


cdef inline void adopt_thread() noexcept nogil:
    """Gives a thread that Python did not start, such as one of Numba's, a lasting thread state.

    An exception is kept in that state. Otherwise Python would make one each time that the thread
    takes the GIL, and drop it, with the exception, as the GIL is let go.
    """
    if PyGILState_GetThisThreadState() == NULL:
        PyThreadState_New(PyInterpreterState_Main())


cdef int pending_error() except -1:
    """Lets Cython see, as if just raised, the exception that a failed call has left set."""
    return -1 if PyErr_Occurred() else 0


cdef int note_error(int status, object error) except -1:
    strncpy(error_message, str(error).encode("ascii", "replace"), sizeof(error_message) - 1)
    return status


cdef int status_of_error() except -1 with gil:
    """Fails with an exception that has no status of its own, and so leaves that set."""
    try:
        return pending_error()
    except ValueError as error:
        return note_error(COLLIDE_BAD_VALUE, error)
    except TypeError as error:
        return note_error(COLLIDE_BAD_KIND, error)
    except MemoryError as error:
        return note_error(COLLIDE_NO_MEMORY, error)


cdef api int c_take_error(const char** message) except -1 nogil:
    message[0] = error_message
    return status_of_error()
