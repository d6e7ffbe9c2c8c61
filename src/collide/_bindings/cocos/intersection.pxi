# Cocos Creator's `Intersection2D`: its conventions, over the same exact kernels.

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY, fabs

from collide._engine.base.aabb cimport boxes_meet
from collide._engine.base.expansion cimport Reach
from collide._engine.base.predicates cimport APART, ODD, TOUCHING, orient, point_gap, reach_of
from collide._engine.base.vec cimport Vec, dot, minus, same, unit
from collide._engine.distance.distance cimport geom_distance
from collide._engine.overlap.contains cimport geom_contains
from collide._engine.overlap.intersects cimport meets
from collide._engine.overlap.outline cimport locate, outlines_gap, outlines_meeting
from collide._engine.overlap.rule cimport rule_of
from collide._engine.shape.build cimport release
from collide._engine.shape.geom cimport Geom, clear
from collide._engine.shape.kind cimport CIRCLE, ORIENTED_BOX, POINT, POLYGON, RECT, SEGMENT
from collide._simd.block cimport Block


cdef int shapes_meet(const Geom* a, const Geom* b) except -1 nogil:
    return meets(a, b)


cdef int circles_overlap(const Geom* a, const Geom* b) except -1 nogil:
    cdef Reach reach = reach_of(a.radius, b.radius, 0)
    return boxes_meet(a.box, b.box) and point_gap(a.corners[0], b.corners[0], &reach) < 0


cdef int point_in_polygon(const Geom* point, const Geom* polygon) except -1 nogil:
    return boxes_meet(point.box, polygon.box) and locate(polygon, point.corners[0]) & ODD


cdef int polygon_overlaps_circle(const Geom* polygon, const Geom* circle) except -1 nogil:
    cdef Reach reach = reach_of(circle.radius, 0, 0)
    return boxes_meet(polygon.box, circle.box) and (
        locate(polygon, circle.corners[0]) & ODD or outlines_gap(polygon, circle, &reach, -1) < 0)


cdef int line_meets_outline(const Geom* line, const Geom* shape) except -1 nogil:
    return boxes_meet(line.box, shape.box) and outlines_meeting(line, shape, TOUCHING) != APART


cdef inline Screen screen_for(PairTest test) noexcept:
    return (HOLDING if test == geom_contains else MEETING if test == line_meets_outline
            else OVERLAPPING)


cdef struct CocosForm:
    int kind
    bint is_single
    const Geom* geom
    Geom spare


cdef inline int read_cocos_form(CocosForm* form, int kind, object first, object second) except -1:
    form.kind = kind
    if (kind == RECT or kind == ORIENTED_BOX or kind == POLYGON) and isinstance(first, Shape) and (
            (<Shape>first).geom.kind == kind):
        form.is_single, form.geom = True, &(<Shape>first).geom
    else:
        form.is_single = read_form(kind, first, second, &form.spare, &form.geom)
    return 0


cdef object cocos_operand(const CocosForm* form, object first, object second):
    if not form.is_single:
        return form_operand(form.kind, first, second)
    return first if form.geom != &form.spare else shape_from(form.geom, None)


cdef inline object cocos_answer(PairTest test, int a_kind, object a1, object a2, int b_kind,
                                object b1, object b2):
    cdef CocosForm a, b
    clear(&a.spare)
    clear(&b.spare)
    try:
        read_cocos_form(&a, a_kind, a1, a2)
        read_cocos_form(&b, b_kind, b1, b2)
        if a.is_single and b.is_single:
            return <bint>test(a.geom, b.geom)
        if test == shapes_meet:
            return hits_of(cocos_operand(&a, a1, a2), cocos_operand(&b, b1, b2), rule_of(True, 0),
                           1)
        return test_rows(test, screen_for(test), cocos_operand(&a, a1, a2),
                         cocos_operand(&b, b1, b2), 1)
    finally:
        if a_kind == POLYGON:
            release(&a.spare)
        if b_kind == POLYGON:
            release(&b.spare)


cdef inline double length_of(Vec v) noexcept nogil:
    """Even if its square underflows."""
    return dot(v, unit(v))


cdef int line_distance(const Geom* point, const Geom* line, bint is_segment,
                       double* out) except -1 nogil:
    cdef Vec start = line.corners[0], end = line.corners[1]
    if point.count == 0 or line.count == 0:
        out[0] = INFINITY
    elif is_segment or same(start, end):
        out[0] = geom_distance(point, line)
    else:
        out[0] = fabs(orient(start, end, point.corners[0])) / length_of(minus(end, start))
    return 0


@cython.final
@cython.internal
cdef class LineDistanceBatch(Batch):
    cdef double* distances

    cdef int run_block(self, Block* blocks, Py_ssize_t start, int count) except -1 nogil:
        cdef int row
        for row in range(count):
            line_distance(row_geom(blocks, row), row_geom(blocks + 1, row), False,
                          self.distances + start + row)
        return 0


def rectRect(a, b):
    """Whether two rects meet."""
    return cocos_answer(shapes_meet, RECT, a, None, RECT, b, None)


def rectCircle(rect, center, radius):
    """Whether a rect and a circle meet."""
    return cocos_answer(shapes_meet, RECT, rect, None, CIRCLE, center, radius)


def rectPolygon(rect, polygon):
    """Whether a rect and a polygon meet."""
    return cocos_answer(shapes_meet, RECT, rect, None, POLYGON, polygon, None)


def polygonPolygon(a, b):
    """Whether two polygons meet."""
    return cocos_answer(shapes_meet, POLYGON, a, None, POLYGON, b, None)


def lineLine(a1, a2, b1, b2):
    """Whether two segments meet."""
    return cocos_answer(shapes_meet, SEGMENT, a1, a2, SEGMENT, b1, b2)


def circleCircle(c1, r1, c2, r2):
    """Whether two circles overlap. Tangent circles miss."""
    return cocos_answer(circles_overlap, CIRCLE, c1, r1, CIRCLE, c2, r2)


def pointInPolygon(point, polygon):
    """Even-odd and half-open: a box owns its low-x and low-y sides only."""
    return cocos_answer(point_in_polygon, POINT, point, None, POLYGON, polygon, None)


def polygonCircle(polygon, center, radius):
    """Whether the centre is in the polygon, or the outline is strictly nearer than the radius."""
    return cocos_answer(polygon_overlaps_circle, POLYGON, polygon, None, CIRCLE, center, radius)


def lineRect(a1, a2, rect):
    """Whether a segment meets the rect's outline. Wholly inside is a miss."""
    return cocos_answer(line_meets_outline, SEGMENT, a1, a2, RECT, rect, None)


def linePolygon(a1, a2, polygon):
    """Whether a segment meets the polygon's outline. Wholly inside is a miss."""
    return cocos_answer(line_meets_outline, SEGMENT, a1, a2, POLYGON, polygon, None)


def pointLineDistance(point, start, end, isSegment=False):
    """The distance to a segment, or to the infinite line through it."""
    cdef CocosForm a, b
    cdef double result
    if type(isSegment) is not bool and is_many(isSegment, 0):
        raise TypeError(f"isSegment must be True or False, not {type(isSegment).__name__}")
    clear(&a.spare)
    clear(&b.spare)
    read_cocos_form(&a, POINT, point, None)
    read_cocos_form(&b, SEGMENT, start, end)
    if a.is_single and b.is_single:
        line_distance(a.geom, b.geom, isSegment, &result)
        return result
    if isSegment:
        return distance(cocos_operand(&a, point, None), cocos_operand(&b, start, end))
    cdef LineDistanceBatch batch = LineDistanceBatch.__new__(LineDistanceBatch)
    batch.prepare([cocos_operand(&a, point, None), cocos_operand(&b, start, end)])
    cdef cnp.ndarray distances = new_array(&batch.extent, cnp.NPY_DOUBLE, 0)
    batch.distances = <double*>cnp.PyArray_DATA(distances)
    batch.execute(1, False)
    return distances


def obbObb(a, b):
    """Whether two turned boxes meet."""
    return cocos_answer(shapes_meet, ORIENTED_BOX, a, None, ORIENTED_BOX, b, None)


def obbRect(obb, rect):
    """Whether a turned box and a rect meet."""
    return cocos_answer(shapes_meet, ORIENTED_BOX, obb, None, RECT, rect, None)


def obbCircle(obb, center, radius):
    """Whether a turned box and a circle meet."""
    return cocos_answer(shapes_meet, ORIENTED_BOX, obb, None, CIRCLE, center, radius)


def obbPolygon(obb, polygon):
    """Whether a turned box and a polygon meet."""
    return cocos_answer(shapes_meet, ORIENTED_BOX, obb, None, POLYGON, polygon, None)


def rect_contains_point(rect, point):
    return cocos_answer(geom_contains, RECT, rect, None, POINT, point, None)


def rect_contains_rect(a, b):
    return cocos_answer(geom_contains, RECT, a, None, RECT, b, None)


def checked_number(value, str name):
    return coordinate(value, name)


def checked_pair(value, str name):
    """(x, y) from any form of a point."""
    cdef Vec p
    read_point(value, name, &p)
    return p.x, p.y
