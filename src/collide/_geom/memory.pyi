def ration_allocations(count: int | None) -> int: ...

__pyx_capi__: object
__test__: object
