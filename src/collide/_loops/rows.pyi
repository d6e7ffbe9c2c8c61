class BadRowError(ValueError): ...

__pyx_capi__: object
__test__: object
