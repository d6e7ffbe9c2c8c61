# Penetration depth and contact points.
