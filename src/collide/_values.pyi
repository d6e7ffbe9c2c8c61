from typing import Final

FIELD_NAMES: Final[tuple[tuple[str, ...], ...]]
MAX_VERTICES: Final[int]

__pyx_capi__: object
__test__: object
