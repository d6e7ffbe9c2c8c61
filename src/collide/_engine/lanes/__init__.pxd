# Small convex shapes, several pairs at once: one in each lane of a vector.
