from typing import Final

from typing_extensions import disjoint_base

MAX_WORKERS: Final[int]

@disjoint_base
class Task: ...

__pyx_capi__: object
__test__: object
