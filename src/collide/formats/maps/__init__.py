"""Map files: robots' occupancy maps, and Tiled's levels.

`occupancy` reads the first. For the second, `tmx` puts Tiled's XML in the form of its JSON, so that
one reader, `tiled`, serves both. It takes a layer's numbers from `tile_data`, the tiles that they
stand for from `tilesets`, and their geometry from `placing`, and returns the classes of `layers`.
"""
