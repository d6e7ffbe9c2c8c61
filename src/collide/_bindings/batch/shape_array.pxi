# What all arrays of shapes share: broadcasting, indexing, `where=` and naming a bad row.

cimport cython
cimport numpy as cnp
from libc.math cimport NAN
from libc.stdlib cimport free

from collide._engine.area.area cimport geom_area
from collide._engine.base.aabb cimport AABB, box, is_empty
from collide._engine.base.constants cimport MAX_PARTS
from collide._engine.base.memory cimport CACHE_LINE, aligned, allocate
from collide._engine.base.signals cimport check_interrupt
from collide._engine.shape.build cimport (
    copy_geom, exact_box, finish_compound, reserve_parts, vertex_total,
)
from collide._engine.shape.fields cimport field_count
from collide._engine.shape.geom cimport Geom
from collide._engine.shape.kind cimport COMPOUND, POLYGON, is_box_kind, is_disc_kind, is_primitive
from collide._simd.block cimport (
    BLOCK_ROWS, BLOCK_VERTICES, FIELDS, MASK_STREAM, NO_KIND, PLACED, RINGS, SCATTERED, SINGLE,
    Block, Form, Source,
)

from functools import partial

import numpy as np


cdef int block_vertex_count(int kind, int count, bint has_holes) noexcept:
    """How many vertices such a shape has in a block; 0 if it does not fit there."""
    if is_primitive(kind):
        return 1 if is_disc_kind(kind) else 4 if is_box_kind(kind) else 2
    return count if kind == POLYGON and count <= BLOCK_VERTICES and not has_holes else 0


cdef void bind_single(Source* source, const Geom* g) noexcept:
    source.form, source.kind, source.geom = SINGLE, g.kind, g
    source.vertex_count = block_vertex_count(g.kind, g.count, g.following != NULL)
    source.stream_count, source.masked, source.layout = 0, False, SCATTERED


cdef inline bint is_read_in_place(cnp.ndarray array, bint takes_float32) noexcept:
    """Converting float32 first would take longer than most queries, so most loops read it."""
    return cnp.PyArray_ISNOTSWAPPED(array) and (
        cnp.PyArray_TYPE(array) == cnp.NPY_DOUBLE
        or (takes_float32 and cnp.PyArray_TYPE(array) == cnp.NPY_FLOAT))


cdef cnp.ndarray readable_column(cnp.ndarray array, str name, bint takes_float32):
    """The array itself if the loops can read it, else its present values as float64."""
    if is_read_in_place(array, takes_float32):
        return array
    # An axis that is only broadcast is converted once, and not for each of its rows.
    distinct = array[(*[slice(None if array.strides[axis] else 1) for axis in range(array.ndim)],
                      ...)]
    return broadcast(real_array(distinct, name), np.shape(array))


cdef cnp.ndarray shaped_column(object values, str name, int tail, int width):
    """An array of real numbers, whose last axis has that width, and with at least `tail` axes.

    It shares the memory of a NumPy array of any dtype, so that an array of shapes is a live view.
    """
    cdef cnp.ndarray array
    if not cnp.PyArray_Check(values):
        array = real_array(values, name)
    else:
        array = values if cnp.PyArray_CheckExact(values) else np.asarray(values)
        if not (cnp.PyArray_ISFLOAT(array) or cnp.PyArray_ISINTEGER(array)):
            real_array(array, name)  # refuses what is not a real number
    if array.ndim == 1 and array.shape[0] == 0 and tail and not cnp.PyArray_Check(values):
        return array.reshape([0, 3, width] if tail == 2 else [0, width])
    if array.ndim < tail or (tail and array.shape[array.ndim - 1] != width):
        raise ValueError(f"{name} must have the shape (..., {'k, ' * (tail == 2)}{width}), "
                         f"not {np.shape(array)}")
    return array


cdef object checked_mask(object where):
    mask = where.filled(False) if hasattr(where, "recordmask") else np.asarray(where)
    if mask.dtype != bool and mask.size:
        raise TypeError(f"where must be an array of bool, not {mask.dtype}")
    return mask.astype(bool, copy=False)


@cython.final
@cython.internal
cdef class RowReader:
    """Reads an array's rows in C order, as shapes."""

    cdef ShapeArray array
    cdef list copies
    cdef Source source
    cdef void* memory
    cdef Block* block
    cdef Py_ssize_t size
    cdef Py_ssize_t block_start

    def __cinit__(self, ShapeArray array not None):
        self.array, self.size, self.block_start = array, extent_size(&array.extent), -1
        self.copies = array.bind(&self.source, &array.extent)
        self.memory = allocate(1, sizeof(Block) + CACHE_LINE)
        self.block = <Block*>aligned(self.memory)
        open_block(self.block, &self.source)

    def __dealloc__(self):
        if self.block != NULL:
            close_block(self.block)
        free(self.memory)

    cdef const Geom* geom(self, Py_ssize_t row) except NULL:
        """Good until the next call."""
        cdef Py_ssize_t start = row - row % BLOCK_ROWS
        try:
            if start != self.block_start:
                load(self.block, start, NULL, min(<Py_ssize_t>BLOCK_ROWS, self.size - start))
                self.block_start = start
            return row_geom(self.block, row - start)
        except BadRowError:
            self.array.name_bad_row()
            raise


cdef bint are_rows_valid(RowReader reader, Py_ssize_t start, int count) except -1:
    cdef AABB boxes[BLOCK_ROWS]
    try:
        load(reader.block, start, NULL, count)
        block_bounds(reader.block, count, boxes)
    except BadRowError:
        return False
    return True


cdef class ShapeArray(ShapeRows):
    """The base of the arrays of shapes. They have NumPy's indexing over their leading axes."""

    cdef tuple columns  # arrays that broadcast together, but for their last `tail` axes
    cdef int tail
    cdef int width  # the length of the first of those axes
    cdef object mask
    cdef Extent extent
    cdef Py_ssize_t sizes[6]  # to notice a column that is resized later
    cdef int dtypes[5]  # or retyped
    cdef Form form
    cdef int kind

    cdef int check_new(self) except -1:
        if self.columns is not None:
            raise TypeError("an array of shapes is made only once")
        return 0

    cdef int wrap(self, tuple columns, int tail, object where) except -1:
        cdef cnp.ndarray column
        cdef int i
        self.check_new()
        self.extent.ndim = 0
        for i in range(len(columns)):
            column = columns[i]
            widen(&self.extent, column.shape, column.ndim - tail)
            self.sizes[i], self.dtypes[i] = cnp.PyArray_SIZE(column), cnp.PyArray_TYPE(column)
        self.width = column.shape[column.ndim - tail] if tail else 0
        if where is not None:
            column = self.mask = checked_mask(where)
            widen(&self.extent, column.shape, column.ndim)
            self.sizes[MASK_STREAM] = cnp.PyArray_SIZE(column)
        self.columns, self.tail = columns, tail
        return 0

    cdef int check_unchanged(self) except -1:
        """The user's arrays are live, and can be resized, reshaped or retyped in place."""
        cdef bint same = True
        cdef cnp.ndarray column
        cdef int i
        if self.columns is None:
            raise TypeError(f"this {type(self).__name__} was never initialised")
        for i in range(len(self.columns)):
            column = self.columns[i]
            same &= (still_fits(column, self.tail, self.sizes[i], self.dtypes[i], &self.extent)
                     and (self.tail == 0 or column.shape[column.ndim - self.tail] == self.width)
                     and (self.tail < 2 or column.shape[column.ndim - 1] == 2))
        if self.mask is not None:
            same &= still_fits(self.mask, 0, self.sizes[MASK_STREAM], cnp.NPY_BOOL, &self.extent)
        if not same:
            raise ValueError(f"an array changed shape or dtype after {type(self).__name__} "
                             "wrapped it: wrap it again")
        return 0

    cdef void describe(self, Source* source) noexcept:
        source.kind = self.kind
        source.vertex_count = block_vertex_count(self.kind, self.width, False)

    cdef list bind(self, Source* source, const Extent* extent):
        """Describes the rows, broadcast to `extent`, for the loops.

        Columns that they cannot read are converted afresh. It returns those copies, or None, and
        the caller must keep them for as long as it uses the source.
        """
        cdef list copies = None
        cdef cnp.ndarray column
        cdef int i
        self.check_unchanged()
        source.form, source.masked = self.form, self.mask is not None
        source.stream_count = field_count(self.kind) if self.form == FIELDS else len(self.columns)
        self.describe(source)
        for i in range(len(self.columns)):
            column = self.columns[i]
            if not is_read_in_place(column, self.form != RINGS):
                column = readable_column(column, f"the array of {type(self).__name__}", False)
                copies = [*(copies or ()), column]
            set_stream(source, i, column, self.tail, extent)
        if self.form == RINGS:
            source.ring_size = self.width
            source.vertex_stride = column.strides[column.ndim - 2]
            source.axis_stride = column.strides[column.ndim - 1]
        elif self.tail:
            spread_stream(source, column, self.width)
        if source.masked:
            set_stream(source, MASK_STREAM, self.mask, 0, extent)
        finish_source(source, extent)
        return copies

    cdef object field(self, int number):
        """A field or a part of the pose, which broadcasts to the array's shape."""
        return self.columns[0][..., number] if self.tail else self.columns[number]

    cdef Shape make_row(self, list values):
        """The shape for one row's entries in the columns."""
        raise TypeError("ShapeArray is abstract")

    cdef Shape row(self, tuple index):
        if self.mask is not None and not column_entry(self.mask, 0, index):
            return Compound(())
        try:
            return self.make_row([column_entry(column, self.tail, index)
                                  for column in self.columns])
        except ValueError as error:
            place = index[0] if len(index) == 1 else index
            raise ValueError(f"{type(self).__name__} row {place}: {error}") from None

    cdef int name_bad_row(self) except -1:
        """Raises ValueError for the first row that has a value out of range, if any has."""
        cdef RowReader reader = RowReader(self)
        cdef Py_ssize_t start, stop, row
        for start in range(0, reader.size, BLOCK_ROWS):
            stop = min(start + BLOCK_ROWS, reader.size)
            if not are_rows_valid(reader, start, stop - start):
                for row in range(start, stop):
                    self.row(tuple(map(int, np.unravel_index(row, self.shape))))
        return 0

    cdef ShapeArray rebuilt(self, tuple columns, object where):
        return type(self)(*columns, where=where)

    cdef ShapeArray mapped(self, object change):
        """The array whose columns are `change(column, trailing shape)`."""
        self.check_unchanged()
        columns = []
        for column in self.columns:
            tail = column.shape[column.ndim - self.tail:]
            columns.append(change(broadcast(column, self.shape + tail), tail))
        where = None if self.mask is None else change(broadcast(self.mask, self.shape), ())
        return self.rebuilt(tuple(columns), where)

    cdef Py_ssize_t present_rows(self) except -1:
        return self.size if self.mask is None else np.count_nonzero(self.where)

    cdef bint copy_parts(self, Geom* compound) except -1:
        cdef RowReader reader = RowReader(self)
        cdef Py_ssize_t row
        if reader.size > MAX_PARTS:
            raise ValueError(f"parts: over the limit of {MAX_PARTS:,} parts")
        if reader.source.form == PLACED or reader.source.form == RINGS:
            check_vertex_total(self.present_rows() * (
                self.width if reader.source.form == RINGS else vertex_total(reader.source.geom)))
        if reader.source.kind in (NO_KIND, COMPOUND) or reader.source.masked:
            return False
        reserve_parts(compound, reader.size)
        for row in range(reader.size):
            copy_geom(compound.parts + row, reader.geom(row))
        finish_compound(compound)
        return True

    def __getitem__(self, key):
        keys = key if isinstance(key, tuple) else (key,)
        if len(keys) == self.extent.ndim and all([is_integer(part) for part in keys]):
            self.check_unchanged()
            return self.row(tuple([checked_index(keys[axis], self.extent.dims[axis])
                                   for axis in range(self.extent.ndim)]))
        return self.mapped(partial(indexed, keys))

    def __len__(self):
        if self.extent.ndim == 0:
            raise TypeError("an array of shapes with no axes has no length")
        return self.extent.dims[0]

    def __iter__(self):
        return map(self.__getitem__, range(len(self)))

    def __reduce__(self):
        return partial(type(self), where=self.mask), self.columns

    def __repr__(self):
        return f"<{type(self).__name__} of shape {self.shape}>"

    def _repr_svg_(self):
        from collide._draw.svg import to_svg
        return to_svg(self)

    def ravel(self):
        """The same shapes along one axis, in C order."""
        return self if self.extent.ndim == 1 else self.mapped(partial(flattened, self.size))

    @property
    def shape(self):
        return extent_tuple(&self.extent)

    @property
    def ndim(self):
        return self.extent.ndim

    @property
    def size(self):
        return extent_size(&self.extent)

    @property
    def where(self):
        """Which rows are present, or None if all are."""
        return None if self.mask is None else np.broadcast_to(self.mask, self.shape)

    @property
    def area(self):
        """The area of each row; 0 for an absent one."""
        cdef RowReader reader = RowReader(self)
        result = np.empty(self.shape)
        cdef double[::1] areas = result.reshape(-1)
        cdef Py_ssize_t row
        for row in range(reader.size):
            check_interrupt(1)
            areas[row] = geom_area(reader.geom(row))
        return result

    @property
    def bounds(self):
        """(..., 4): min_x, min_y, max_x and max_y of each row; NaN for an absent or empty one."""
        cdef RowReader reader = RowReader(self)
        result = np.empty((*self.shape, 4))
        cdef double[:, ::1] bounds = result.reshape(-1, 4)
        cdef AABB* boxes
        cdef Py_ssize_t start, row
        cdef int count
        try:
            for start in range(0, reader.size, BLOCK_ROWS):
                count = min(<Py_ssize_t>BLOCK_ROWS, reader.size - start)
                load(reader.block, start, NULL, count)
                boxes = <AABB*>&bounds[start, 0]
                if reader.source.vertex_count > 0:
                    block_bounds(reader.block, count, boxes)
                for row in range(count):
                    if reader.source.vertex_count == 0:
                        exact_box(row_geom(reader.block, row), boxes + row)
                    if is_empty(boxes[row]):
                        boxes[row] = box(NAN, NAN, NAN, NAN)
        except BadRowError:
            self.name_bad_row()
            raise
        return result


cdef bint still_fits(cnp.ndarray array, int tail, Py_ssize_t size, int dtype,
                     const Extent* extent) noexcept:
    """Whether the array has the size and dtype that it had, and broadcasts to `extent`."""
    cdef int leading = array.ndim - tail, axis
    if (cnp.PyArray_TYPE(array) != dtype or not 0 <= leading <= extent.ndim
            or cnp.PyArray_SIZE(array) != size):
        return False
    for axis in range(leading):
        if array.shape[axis] != 1 and (
                array.shape[axis] != extent.dims[extent.ndim - leading + axis]):
            return False
    return True


cdef object broadcast(object array, tuple shape):
    return array if array.shape == shape else np.broadcast_to(array, shape)


cdef object column_entry(cnp.ndarray column, int tail, tuple index):
    cdef int leading = column.ndim - tail, axis
    return column[tuple([index[len(index) - leading + axis] if column.shape[axis] != 1 else 0
                         for axis in range(leading)])]


cdef bint is_integer(object key) except -1:
    return type(key) is int or isinstance(key, np.integer)


cdef object checked_index(object key, Py_ssize_t length):
    if not -length <= key < length:
        raise IndexError(f"index {key} is out of bounds for an axis of length {length}")
    return int(key) % length


def indexed(tuple keys, column, tuple tail):
    return column[keys + (slice(None),) * len(tail)]


def flattened(size, column, tuple tail):
    return column.reshape((size, *tail))
