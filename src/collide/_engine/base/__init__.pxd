# Numbers, vectors, boxes and rotations, and the exact predicates on them.
#
# A predicate first works in doubles with an error bound, and turns to expansions only when the
# bound leaves the sign in doubt.
