from typing import Final

INSTRUCTION_SETS: Final[tuple[str, ...]]
instruction_set: Final[str]

__pyx_capi__: object
__test__: object
