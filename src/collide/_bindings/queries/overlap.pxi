# The yes-or-no queries: one pair at once, arrays handed on to the loops.

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject

from collide._engine.base.aabb cimport boxes_meet
from collide._engine.overlap.contains cimport geom_contains
from collide._engine.overlap.intersects cimport geom_intersects, meets
from collide._engine.overlap.rule cimport Rule, rule_of
from collide._engine.shape.fields cimport Fields, fields_are_valid, rect_box
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.kind cimport RECT
from collide._simd.block cimport Block


cdef extern from "Python.h":
    ctypedef void* PyCFunction
    ctypedef struct PyMethodDef:
        PyCFunction ml_meth
        int ml_flags
    ctypedef struct PyCFunctionObject:
        PyMethodDef* m_ml
    const int METH_FASTCALL, METH_KEYWORDS
    object PyCFunction_NewEx(PyMethodDef* entry, PyObject* owner, object module)
    object PyObject_Vectorcall(object function, PyObject** arguments, size_t count, PyObject* names)


cdef int read_rule(object touching, object margin, Rule* rule) except -1:
    rule[0] = rule_of(touching, non_negative(margin, "margin"))
    if rule.margin > 0 and not rule.touching:
        raise ValueError("margin cannot be combined with touching=False")
    return 0


@cython.final
@cython.internal
cdef class HitsBatch(Batch):
    """Answers by the rule alone, unless it has a test."""

    cdef Rule rule
    cdef PairTest test
    cdef Screen screen
    cdef unsigned char* answers

    cdef bint run_unloaded(self, Py_ssize_t start) noexcept nogil:
        return (self.test == NULL or self.screen == OVERLAPPING) and loops.filter_packed(
            self.sources, self.sources + 1, start, self.rule, self.answers + start)

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        if self.test == NULL:
            return block_hits(blocks, blocks + 1, count, self.rule, self.answers + start)
        return block_tests(blocks, blocks + 1, count, self.test, self.screen, self.answers + start)

    cdef object answer(self, object a, object b, object workers):
        self.prepare([shapes_operand(a, "a"), shapes_operand(b, "b")])
        prefer_plain(self.sources, self.size)
        prefer_plain(self.sources + 1, self.size)
        cdef cnp.ndarray answers = new_array(&self.extent, cnp.NPY_BOOL, 0)
        self.answers = <unsigned char*>cnp.PyArray_DATA(answers)
        self.execute(workers, self.test == NULL and both_fit_blocks(self.sources, self.sources + 1))
        return answers


cdef object hits_of_arrays(object a, object b, Rule rule, object workers):
    cdef HitsBatch batch = HitsBatch.__new__(HitsBatch)
    batch.rule = rule
    return batch.answer(a, b, workers)


cdef object test_rows(PairTest test, Screen screen, object a, object b, object workers):
    cdef HitsBatch batch = HitsBatch.__new__(HitsBatch)
    batch.rule, batch.test, batch.screen = rule_of(False, 0), test, screen
    return batch.answer(a, b, workers)


cdef object hits_of(object a, object b, Rule rule, object workers):
    cdef Geom spare_a, spare_b
    if isinstance(a, ShapeArray) or isinstance(b, ShapeArray):
        return hits_of_arrays(a, b, rule, workers)
    check_workers(workers)
    return <bint>geom_intersects(geom_of(a, "a", &spare_a), geom_of(b, "b", &spare_b), rule)


def intersects(a, b, *, touching=True, margin=0, workers=1):
    """Whether two shapes meet: a bool, or for arrays of shapes a bool array. Exact.

    With `touching=False` their interiors must meet. With a `margin` the gap may be up to that.
    """
    cdef Rule rule
    read_rule(touching, margin, &rule)
    return hits_of(a, b, rule, workers)


# Cython's handling of the keywords is a sixth of a call on two shapes. So the public `intersects`
# is a copy of the function above with an entry of its own, which answers that call at once.

cdef str TOUCHING_KEYWORD = "touching"  # interned, as the names in a call are


cdef object enter_intersects(PyObject* _module, PyObject** arguments, Py_ssize_t count,
                             PyObject* keywords):
    cdef Fields first, second
    if (count == 2 and isinstance(<object>arguments[0], Shape)
            and isinstance(<object>arguments[1], Shape)):
        if keywords == NULL:
            return <bint>meets(&(<Shape>arguments[0]).geom, &(<Shape>arguments[1]).geom)
        if len(<tuple>keywords) == 1 and (<tuple>keywords)[0] is TOUCHING_KEYWORD:
            return <bint>geom_intersects(&(<Shape>arguments[0]).geom, &(<Shape>arguments[1]).geom,
                                         rule_of(<object>arguments[2], 0))
    if (count == 2 and keywords == NULL and is_known_rect(<object>arguments[0])
            and is_known_rect(<object>arguments[1])):
        first = known_rect_fields(<object>arguments[0])
        second = known_rect_fields(<object>arguments[1])
        if fields_are_valid(RECT, first) and fields_are_valid(RECT, second):
            return boxes_meet(rect_box(first), rect_box(second))
    return PyObject_Vectorcall(full_intersects, arguments, count, keywords)


cdef object full_intersects = intersects
cdef PyMethodDef entry = (<PyCFunctionObject*>full_intersects).m_ml[0]
entry.ml_meth, entry.ml_flags = <PyCFunction>enter_intersects, METH_FASTCALL | METH_KEYWORDS
globals()["intersects"] = PyCFunction_NewEx(&entry, NULL, __name__)


def contains(a, b, *, workers=1):
    """Whether `b` lies wholly in `a`, border included. Exact.

    A Compound as `a` is the union of its parts, with the points where they cross rounded. One with
    round parts, like a Polyline, takes points only.
    """
    cdef Geom spare_a, spare_b
    if workers is ONE and isinstance(a, Shape) and isinstance(b, Shape):
        return <bint>geom_contains(&(<Shape>a).geom, &(<Shape>b).geom)
    if isinstance(a, ShapeArray) or isinstance(b, ShapeArray):
        return test_rows(geom_contains, HOLDING, a, b, workers)
    check_workers(workers)
    return <bint>geom_contains(geom_of(a, "a", &spare_a), geom_of(b, "b", &spare_b))
