# What a shape is in memory, and how it is built, placed and indexed.
