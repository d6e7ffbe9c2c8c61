__pyx_capi__: object
__test__: object
