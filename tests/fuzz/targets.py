"""Which target a seed runs."""

import warnings
from contextlib import suppress

from fuzz import grids, inputs, maps, measures, moves, queries
from fuzz.case import Caller, Refused
from fuzz.draws import Draws

TARGETS = [
    queries.one_pair,
    queries.one_cast,
    queries.pieces,
    queries.poses,
    queries.arrays,
    queries.many_rays,
    queries.all_pairs,
    queries.worlds,
    queries.cocos,
    inputs.constructors,
    inputs.arguments,
    inputs.pickles,
    inputs.blank_objects,
    inputs.body_files,
    inputs.sprites,
    grids.grids,
    grids.scans,
    measures.areas,
    measures.signed_distances,
    measures.measured_arrays,
    measures.neighbours,
    measures.suppression,
    moves.slides,
    moves.walks,
    maps.tiled_maps,
    maps.occupancy_maps,
]


def target_of(seed):
    return TARGETS[seed % len(TARGETS)]


def run_case(seed, verbose=False):
    with suppress(Refused), warnings.catch_warnings(action="ignore"):
        warnings.simplefilter("error", RuntimeWarning)  # NumPy's word for an overflow or a NaN
        target_of(seed)(Draws(seed), Caller(verbose))
