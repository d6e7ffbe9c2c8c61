/* The C interface of collide: its queries on one pair of shapes, at the cost of a C call.
 *
 * Call collide_import() once, and keep the table of functions that it returns. There is nothing
 * to link with. collide.get_include() is the folder of this file.
 *
 * Only collide_import, from_python and to_python need the GIL, and any thread may call the rest.
 * They take it for a moment to report an error or to look for Ctrl-C, so a thread must not hold
 * it while it waits for another that is calling them.
 *
 * A function that fails returns COLLIDE_FAILED, and leaves Python's usual exception set on its
 * thread. Pass that on, or trade it for a status code and a message with take_error.
 *
 * The interface only grows. A release may add functions at the end of the table, and then raises
 * the version. It never changes a struct or a function that exists, so compiled programs, and
 * those in Numba's cache, keep working after an upgrade.
 */
#ifndef COLLIDE_H
#define COLLIDE_H

#include <Python.h>
#include <stdint.h>

#define COLLIDE_INTERFACE_VERSION 1

typedef enum {
    COLLIDE_POINT,
    COLLIDE_CIRCLE,
    COLLIDE_RECT,
    COLLIDE_OBB,
    COLLIDE_SEGMENT,
    COLLIDE_CAPSULE,
    COLLIDE_HANDLE /* any other kind of shape */
} CollideKind;

enum { COLLIDE_FAILED = -1 };

typedef enum {
    COLLIDE_BAD_VALUE = 1, /* ValueError */
    COLLIDE_BAD_KIND,      /* TypeError */
    COLLIDE_NO_MEMORY      /* MemoryError */
} CollideStatus;

/* A primitive is a plain value, which a program may fill in: {COLLIDE_CIRCLE, {x, y, radius}}.
   Any other shape comes from from_python or from place, and is valid for as long as the Python
   shape that it stems from lives. */
typedef struct {
    int64_t kind;       /* a CollideKind */
    double fields[5];   /* a primitive's arguments, in the order of its Python constructor */
    const void *handle; /* opaque */
    PyObject *origin;   /* opaque: the Python shape that the handle still needs, if any */
} CollideShape;

typedef struct { double x, y; } CollideVec;
typedef struct { double x, y, angle; } CollidePose;
typedef struct { double min_x, min_y, max_x, max_y; } CollideBounds;

typedef struct {
    CollideVec normal;
    double depth;
    CollideVec points[2]; /* a single point is repeated */
    int64_t point_count;
} CollideContact;

typedef struct { double distance; CollideVec normal; } CollideSignedDistance;
typedef struct { double distance; CollideVec point, normal; int64_t index; } CollideRayHit;
typedef struct { double fraction; CollideVec point, normal; int64_t index; } CollideSweepHit;

/* The queries mean what Python's do. One that may give None returns 1 if it has set its result,
   and 0 if there is none. */
typedef struct {
    int version;

    int (*from_python)(PyObject *object, CollideShape *shape);
    PyObject *(*to_python)(const CollideShape *shape); /* a new reference, or NULL */

    /* Clears the exception and returns its CollideStatus. The message is ASCII, and lasts until
       this thread's next take_error. An exception that has no status, such as KeyboardInterrupt,
       stays set, and the result is COLLIDE_FAILED. */
    int (*take_error)(const char **message);

    /* Fails for a primitive with a bad value, as does every function that is given one. */
    int (*check)(const CollideShape *shape);

    /* Python's shape.at(x, y, angle). Give the result to release, once. For a primitive, that
       does nothing and may be left out. */
    int (*place)(const CollideShape *shape, const CollidePose *pose, CollideShape *placed);
    void (*release)(CollideShape *placed);

    int (*bounds)(const CollideShape *shape, CollideBounds *bounds);
    int (*intersects)(const CollideShape *a, const CollideShape *b, int touching, double margin);
    int (*contains)(const CollideShape *a, const CollideShape *b);
    int (*distance)(const CollideShape *a, const CollideShape *b, double max_distance,
                    double *distance);
    int (*signed_distance)(const CollideShape *a, const CollideShape *b, double max_distance,
                           CollideSignedDistance *result);
    int (*overlap_area)(const CollideShape *a, const CollideShape *b, double *area);
    int (*contact)(const CollideShape *a, const CollideShape *b, CollideContact *contact);
    int (*raycast)(const CollideShape *target, const CollideVec *origin,
                   const CollideVec *direction, double max_distance, int solid,
                   double min_distance, CollideRayHit *hit);
    /* The pivot may be NULL if there is no turn. */
    int (*sweep)(const CollideShape *a, const CollideVec *motion, const CollideShape *b,
                 double turn, const CollideVec *pivot, int stop_at_penetration,
                 CollideSweepHit *hit);
} CollideInterface;

/* Returns NULL, with an exception set, if collide is absent or older than this header. */
static inline const CollideInterface *collide_import(void) {
    const CollideInterface *table =
        (const CollideInterface *)PyCapsule_Import("collide._core.c_interface", 0);
    if (table != NULL && table->version < COLLIDE_INTERFACE_VERSION) {
        PyErr_Format(PyExc_ImportError,
                     "this module was compiled for version %d of collide's C interface, but the "
                     "installed collide has version %d: upgrade it, or compile the module again",
                     COLLIDE_INTERFACE_VERSION, table->version);
        return NULL;
    }
    return table;
}

#endif
