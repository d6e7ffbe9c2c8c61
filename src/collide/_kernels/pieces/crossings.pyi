"""Has no Python names: see the .pxd file."""
