"""Arithmetic on points and boxes: vectors, rotations and exact predicates.

Nothing here knows a Python object. A predicate first works in doubles with an error bound, and
calls `exact` only when the bound leaves the sign in doubt.
"""
