# A compound or a world, as one source of candidates for the queries that search many shapes.
