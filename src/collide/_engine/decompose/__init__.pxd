# Convex decomposition of any polygon. `decompose.pxd` lists the stages.
