"""The loops, compiled for one instruction set."""

from cpython.pycapsule cimport PyCapsule_New

from collide._index.wave cimport next_finds
from collide._loops.contacts cimport box_contacts
from collide._loops.convex cimport derive_windings
from collide._loops.derive cimport derive_axes, derive_bounds, find_axes
from collide._loops.interface cimport Loops
from collide._loops.judge cimport judge_holding, judge_outlines, judge_points, judge_quickly
from collide._loops.load cimport load_rows
from collide._loops.packed cimport judge_packed
from collide._loops.seek cimport list_boxes, scan_all, scan_grid

cdef Loops loops
loops.load_rows = load_rows
loops.find_axes = find_axes
loops.derive_axes = derive_axes
loops.derive_bounds = derive_bounds
loops.derive_windings = derive_windings
loops.judge_quickly = judge_quickly
loops.judge_holding = judge_holding
loops.judge_packed = judge_packed
loops.judge_outlines = judge_outlines
loops.box_contacts = box_contacts
loops.judge_points = judge_points
loops.next_finds = next_finds
loops.list_boxes = list_boxes
loops.scan_all = scan_all
loops.scan_grid = scan_grid
capsule = PyCapsule_New(&loops, "collide.Loops", NULL)
