from typing import Final

from collide._values import FIELD_NAMES as FIELD_NAMES

ROLES: Final[dict[int, str]]
ARRAY_TYPES: Final[dict[int, type]]

__pyx_capi__: object
__test__: object
