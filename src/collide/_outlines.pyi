from typing import Final

MAX_SEGMENTS: Final[int]

__pyx_capi__: object
__test__: object
