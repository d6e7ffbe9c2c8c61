from typing import Final, final

MAX_OBJECTS: Final[int]

@final
class Additions: ...

__pyx_capi__: object
__test__: object
