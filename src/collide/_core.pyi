# Each part's types are beside its source, in _bindings.

from typing import Final

from collide._bindings.batch.arrays import *
from collide._bindings.batch.shape_array import *
from collide._bindings.cocos.intersection import *
from collide._bindings.measures.areas import *
from collide._bindings.measures.nearest import *
from collide._bindings.measures.nms import *
from collide._bindings.measures.signed_distance import *
from collide._bindings.queries.casts import *
from collide._bindings.queries.measure import *
from collide._bindings.queries.overlap import *
from collide._bindings.queries.pairs import *
from collide._bindings.queries.results import *
from collide._bindings.queries.scan import *
from collide._bindings.shapes.single import *
from collide._bindings.shapes.vec2 import *
from collide._bindings.world.world import *

INSTRUCTION_SETS: Final[tuple[str, ...]]
MAX_NESTING: Final[int]
instruction_set: Final[str]
c_interface: Final[object]

class BadRowError(ValueError): ...

def ration_allocations(count: int | None) -> int: ...

__pyx_capi__: dict[str, object]
__test__: object
