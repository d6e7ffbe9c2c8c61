# Many rays at one grid. They get the same answers as one at a time, in less time.

from libc.math cimport INFINITY, NAN

from collide._engine.base.aabb cimport is_empty
from collide._engine.base.constants cimport FEW_GRID_RAYS
from collide._engine.base.signals cimport check_interrupt
from collide._engine.base.vec cimport Vec, lesser, same, vec
from collide._engine.cast.raycast cimport Hit, Ray, beats, cast_at_part, no_hit
from collide._engine.grid.cells cimport LEAF_SIDE
from collide._engine.grid.clearance cimport built_clearance, expect_rays
from collide._engine.grid.grid cimport cell_index
from collide._engine.grid.march cimport is_amid_free_cells
from collide._engine.scene.sensor cimport Sensor, beam_ray
from collide._engine.shape.geom cimport Geom
from collide._simd.block cimport BLOCK_ROWS
from collide._simd.interface cimport GridRays


cdef int march_in_blocks(const Geom* grid, int count,
                         const unsigned char** clearance) except -1 nogil:
    """Whether so many rays are best marched together. If so, it sets `clearance`."""
    clearance[0] = NULL
    check_interrupt(count * (grid.cells.rows + grid.cells.columns) // LEAF_SIDE)
    if count >= FEW_GRID_RAYS and not is_empty(grid.box):
        expect_rays(grid.cells, count)
        clearance[0] = built_clearance(grid.cells)
    return clearance[0] != NULL


cdef void doubt_origins_on_lines(const Geom* grid, GridRays* rays, int count) noexcept nogil:
    cdef Vec origin, tried = vec(NAN, NAN)
    cdef bint is_free = False
    cdef int i
    for i in range(count):
        if rays.is_on_line[i]:
            origin = vec(rays.origin[0][i], rays.origin[1][i])
            if not same(origin, tried):
                tried, is_free = origin, is_amid_free_cells(grid, origin)
            if not is_free:
                rays.is_unsure[i] = 1


cdef int cast_rays_at_grid(const Geom* grid, const Ray* rays, int count, long long index,
                           Hit* hits) except -1 nogil:
    """As `cast_at_part` for up to BLOCK_ROWS rays. One whose limit is negative is left out."""
    cdef const unsigned char* clearance
    cdef GridRays block
    cdef long long named
    cdef bint in_block = march_in_blocks(grid, count, &clearance)
    cdef int i
    if in_block:
        for i in range(count):
            block.limit[i] = hits[i].reached
            if hits[i].reached < 0:  # its ray is unset
                block.origin[0][i] = block.origin[1][i] = 0
                block.direction[0][i] = block.direction[1][i] = 1
                continue
            block.origin[0][i], block.origin[1][i] = rays[i].origin.x, rays[i].origin.y
            block.direction[0][i], block.direction[1][i] = rays[i].direction.x, rays[i].direction.y
        loops.march_rays(grid, clearance, &block, count)
        doubt_origins_on_lines(grid, &block, count)
    for i in range(count):
        if hits[i].reached < 0:
            continue
        if not in_block or block.is_unsure[i]:
            cast_at_part(grid, rays + i, index, hits + i)
            continue
        if block.distance[i] == INFINITY:  # and its cell is not set
            continue
        named = index if index >= 0 else cell_index(grid.cells, <int>block.cell[1][i],
                                                    <int>block.cell[0][i])
        if beats(block.distance[i], named, hits + i):
            hits[i].reached, hits[i].index = block.distance[i], named
            hits[i].normal = vec(block.normal[0][i], block.normal[1][i])
    return 0


cdef int scan_grid(Sensor* sensor, const Geom* grid) except -1 nogil:
    """Lowers the sensor's depths, each beam as `beam_ray` has it."""
    cdef const unsigned char* clearance
    cdef double angles[BLOCK_ROWS]
    cdef double* depths = sensor.depths
    cdef Vec origin = sensor.origin
    cdef GridRays block
    cdef Ray ray
    cdef Hit hit
    cdef int start = 0, count, i
    cdef bint is_amid_free = is_amid_free_cells(grid, origin)
    while (count := min(sensor.beams.count - start, <int>BLOCK_ROWS)) > 0:
        if march_in_blocks(grid, count, &clearance):
            for i in range(count):
                angles[i] = sensor.angle + sensor.beams.angles[start + i]
                block.origin[0][i], block.origin[1][i] = origin.x, origin.y
                block.limit[i] = depths[start + i]
            loops.find_axes(angles, count, block.direction[0], block.direction[1])
            loops.march_rays(grid, clearance, &block, count)
            if not is_amid_free:
                doubt_origins_on_lines(grid, &block, count)
        else:
            for i in range(count):
                block.is_unsure[i] = True
        for i in range(count):
            if block.is_unsure[i]:
                ray, hit = beam_ray(sensor, start + i), no_hit(depths[start + i])
                cast_at_part(grid, &ray, 0, &hit)
                block.distance[i] = hit.reached
            depths[start + i] = lesser(block.distance[i], depths[start + i])
        start += count
    return 0
