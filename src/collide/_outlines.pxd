cdef list hull_outline(object points)
cdef list regular_outline(object x, object y, object radius, object sides, object angle)
cdef list ellipse_outline(object x, object y, object width, object height, object segments)
cdef list sector_outline(object x, object y, object radius, object angle, object span,
                         object segments)
