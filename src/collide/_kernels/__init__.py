"""Queries on shapes held as C structs. Nothing here needs the GIL."""
