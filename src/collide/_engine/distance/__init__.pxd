# Distances and closest points.
