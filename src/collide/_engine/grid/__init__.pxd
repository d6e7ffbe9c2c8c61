# Grids of square or oblong cells: how they are stored, searched, outlined and changed.
