from typing import Final

ALL: Final[int]

__pyx_capi__: object
__test__: object
