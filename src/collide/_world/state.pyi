from typing import Final

FORMAT: Final[int]

__pyx_capi__: object
__test__: object
