# Areas of shapes and of their overlaps. `area.pxd` picks the method for each pair of kinds.
