"""A survey of every path through the library, to find the slow corners that no target names."""
