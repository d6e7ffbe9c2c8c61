# The objects of a `World`, and the queries on them.
