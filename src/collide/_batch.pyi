from typing import final

from typing_extensions import disjoint_base

from collide._tasks import Task

@disjoint_base
class Batch(Task): ...

@final
class Numbers: ...

__pyx_capi__: object
__test__: object
