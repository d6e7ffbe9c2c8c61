capsule: object

__test__: object
