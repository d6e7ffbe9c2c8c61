# The C interface: its header, and the same declarations for Cython. The wheel ships both.
