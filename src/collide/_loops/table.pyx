"""The loops, compiled for one instruction set."""

from cpython.pycapsule cimport PyCapsule_New

from collide._loops.contacts cimport box_contacts
from collide._loops.derive cimport derive_axes, derive_bounds
from collide._loops.interface cimport Loops
from collide._loops.judge cimport judge_distances, judge_hits, judge_points
from collide._loops.load cimport load_rows
from collide._loops.packed cimport judge_packed

cdef Loops loops
loops.load_rows = load_rows
loops.derive_axes = derive_axes
loops.derive_bounds = derive_bounds
loops.judge_hits = judge_hits
loops.judge_packed = judge_packed
loops.judge_distances = judge_distances
loops.box_contacts = box_contacts
loops.judge_points = judge_points
capsule = PyCapsule_New(&loops, "collide.Loops", NULL)
