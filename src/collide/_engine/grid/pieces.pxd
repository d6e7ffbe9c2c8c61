# A grid's rectangles as convex pieces that stay in place, for contacts and sweeps.
#
# The pieces of a patch are made when a search first reaches it, and kept with the grid in a radix
# tree over the patches. So a grid never holds more than one piece for each of its rectangles, and
# none for the places that nothing has come near.

from collide._engine.base.constants cimport MAX_RANK
from collide._engine.base.memory cimport allocate, allocate_zeros
from collide._engine.base.platform cimport load_pointer
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport lesser
from collide._engine.grid.cells cimport LEVELS_PER_NODE, PATCH_LEVEL, part_holding
from collide._engine.grid.grid cimport shape_window
from collide._engine.grid.squares cimport (
    MAX_PATCH_RECTANGLES, Patch, RankedSquare, Squares, next_square, open_patch, start_squares,
    take_rectangle,
)
from collide._engine.grid.window cimport Window
from collide._engine.index.best_first cimport Probe, rank_of
from collide._engine.shape.geom cimport Geom, caches_of, publish


cdef struct PatchPieces:
    int count
    Geom pieces[1]  # as many as `count`


cdef struct GridPieces:
    # Yields the pieces that a probe ranks within a shrinking limit, the best early.
    const Geom* grid
    Squares squares
    const Geom* next
    const Geom* end


cdef inline void start_grid_pieces(GridPieces* search, const Geom* grid,
                                   Probe probe) noexcept nogil:
    start_squares(&search.squares, grid, probe, False)
    search.grid, search.next, search.end = grid, NULL, NULL


cdef inline PatchPieces* cut_patch(const Squares* search,
                                   const RankedSquare* found) except NULL nogil:
    cdef Window windows[MAX_PATCH_RECTANGLES + 1]
    cdef Patch patch
    cdef int count = 0, i
    open_patch(&patch, search.cells, found)
    while take_rectangle(&patch, windows + count):
        count += 1
    cdef PatchPieces* cut = <PatchPieces*>allocate(
        1, sizeof(PatchPieces) + (count - 1) * sizeof(Geom))
    cut.count = count
    for i in range(count):
        shape_window(<Geom*>cut.pieces + i, &search.lattice, windows[i])
        (<Geom*>cut.pieces + i).number = 0
    return cut


cdef inline const PatchPieces* pieces_in(const GridPieces* search,
                                         const RankedSquare* found) except NULL nogil:
    cdef void** slot = &caches_of(search.grid).patches
    cdef int level = search.squares.cells.level
    while level > PATCH_LEVEL:
        if load_pointer(slot) == NULL:
            publish(slot, allocate_zeros(64, sizeof(void*)))
        slot = <void**>load_pointer(slot) + part_holding(level, found.square.row,
                                                         found.square.column)
        level -= LEVELS_PER_NODE
    if load_pointer(slot) == NULL:
        publish(slot, cut_patch(&search.squares, found))
    return <PatchPieces*>load_pointer(slot)


cdef inline int next_grid_piece(GridPieces* search, double limit,
                                const Geom** piece) except -1 nogil:
    """Returns False when there are no more."""
    cdef const PatchPieces* patch
    cdef RankedSquare found
    while True:
        while search.next != search.end:
            piece[0] = search.next
            search.next += 1
            if rank_of(&search.squares.probe, piece[0].box) <= lesser(limit, MAX_RANK):
                return True
        if not next_square(&search.squares, limit, &found):
            return False
        patch = pieces_in(search, &found)
        search.next = &patch.pieces[0]
        search.end = search.next + patch.count
        check_interrupt(patch.count)
