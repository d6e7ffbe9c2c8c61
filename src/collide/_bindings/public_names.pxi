# Makes the classes call themselves `collide.Circle` and so on. Pickles record that name, so they
# stay valid wherever the code moves.

from cpython.object cimport PyTypeObject

cdef list public_names = []  # a type does not own its name, so this keeps each one alive


cdef int publish_classes(dict members) except -1:
    for name, member in members.items():
        if isinstance(member, type) and member.__module__ == __name__ and name[0] != "_":
            public_names.append(f"collide.{'cocos.' if member is Vec2 else ''}{name}".encode())
            (<PyTypeObject*>member).tp_name = <bytes>public_names[-1]
    return 0


publish_classes(globals())
