# The geometry: C structs and functions that need neither the GIL nor a Python object.
#
# Every file is a `.pxd` of inline functions, used like a C header. So each one names what it needs
# with `cimport`, and all of it compiles into the one extension `_core`. A folder is a topic.
