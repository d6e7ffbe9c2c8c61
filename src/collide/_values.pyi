from typing import Final

MAX_VERTICES: Final[int]

__pyx_capi__: object
__test__: object
