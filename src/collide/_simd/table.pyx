"""The loops, compiled for one instruction set."""

from cpython.pycapsule cimport PyCapsule_New

from collide._engine.index.ray_packet cimport next_candidates
from collide._simd.box_overlaps cimport measure_box_blocks, measure_box_line
from collide._simd.box_pairs cimport list_boxes, scan_all, scan_spatial_hash
from collide._simd.convex cimport convex_contacts, convex_gaps, convex_sweeps
from collide._simd.derive cimport derive_axes, derive_bounds, derive_vertices, find_axes
from collide._simd.edge_discs cimport filter_discs
from collide._simd.few_discs cimport find_nearest_of_few
from collide._simd.filters cimport filter_holding, filter_outlines, filter_points, filter_quickly
from collide._simd.grids cimport filter_grid_pairs, filter_on_grid, march_rays
from collide._simd.interface cimport Loops
from collide._simd.lidar cimport draw_quads
from collide._simd.load cimport load_rows
from collide._simd.nearest_discs cimport find_nearest_discs
from collide._simd.packed cimport filter_packed
from collide._simd.sat cimport derive_windings

cdef Loops loops
loops.load_rows = load_rows
loops.find_axes = find_axes
loops.derive_axes = derive_axes
loops.derive_vertices = derive_vertices
loops.derive_bounds = derive_bounds
loops.derive_windings = derive_windings
loops.filter_quickly = filter_quickly
loops.filter_holding = filter_holding
loops.filter_packed = filter_packed
loops.filter_outlines = filter_outlines
loops.convex_contacts = convex_contacts
loops.convex_gaps = convex_gaps
loops.convex_sweeps = convex_sweeps
loops.filter_points = filter_points
loops.filter_on_grid = filter_on_grid
loops.filter_grid_pairs = filter_grid_pairs
loops.march_rays = march_rays
loops.filter_discs = filter_discs
loops.next_candidates = next_candidates
loops.measure_box_blocks = measure_box_blocks
loops.measure_box_line = measure_box_line
loops.find_nearest_discs = find_nearest_discs
loops.find_nearest_of_few = find_nearest_of_few
loops.draw_quads = draw_quads
loops.list_boxes = list_boxes
loops.scan_all = scan_all
loops.scan_spatial_hash = scan_spatial_hash
capsule = PyCapsule_New(&loops, "collide.Loops", NULL)
