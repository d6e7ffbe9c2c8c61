"""The compiled core: every type and query of the library, as one extension.

The geometry is in `_engine`, whose `.pxd` files are cimported like C headers. The files included
here share this module's names. Their order is that of the layers: each uses only those above it
in this list.
"""

cimport numpy as cnp

cnp.import_array()

include "_drivers/dispatch.pxi"
include "_drivers/rows.pxi"
include "_drivers/narrow_phase.pxi"
include "_drivers/broad_phase.pxi"
include "_drivers/ray_batches.pxi"
include "_drivers/sweep_batches.pxi"
include "_bindings/shapes/vec2.pxi"
include "_bindings/shapes/values.pxi"
include "_bindings/shapes/outlines.pxi"
include "_bindings/shapes/grid.pxi"
include "_bindings/shapes/single.pxi"
include "_bindings/batch/strides.pxi"
include "_bindings/batch/shape_array.pxi"
include "_bindings/batch/arrays.pxi"
include "_bindings/batch/threads.pxi"
include "_bindings/batch/batch.pxi"
include "_bindings/queries/results.pxi"
include "_bindings/queries/overlap.pxi"
include "_bindings/queries/measure.pxi"
include "_bindings/queries/casts.pxi"
include "_bindings/queries/pairs.pxi"
include "_bindings/measures/areas.pxi"
include "_bindings/measures/nearest.pxi"
include "_bindings/measures/nms.pxi"
include "_bindings/measures/signed_distance.pxi"
include "_bindings/world/arguments.pxi"
include "_bindings/world/batches.pxi"
include "_bindings/world/changes.pxi"
include "_bindings/world/pair_sets.pxi"
include "_bindings/world/events.pxi"
include "_bindings/world/state.pxi"
include "_bindings/world/movers.pxi"
include "_bindings/world/world.pxi"
include "_bindings/cocos/forms.pxi"
include "_bindings/cocos/intersection.pxi"
include "_bindings/compiled/errors.pxi"
include "_bindings/compiled/shapes.pxi"
include "_bindings/compiled/queries.pxi"
include "_bindings/testing.pxi"
include "_bindings/index_hooks.pxi"
include "_bindings/public_names.pxi"
