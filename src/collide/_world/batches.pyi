from typing import final

from typing_extensions import disjoint_base

from collide._casts import CastBatch

@disjoint_base
class WorldBatch(CastBatch): ...

@final
class QueryBatch(WorldBatch): ...

@final
class NearestBatch(WorldBatch): ...

@final
class FirstHitBatch(WorldBatch): ...

@final
class EveryHitBatch(WorldBatch): ...

@final
class ImpactBatch(WorldBatch): ...

__pyx_capi__: object
__test__: object
