"""PhysicsEditor's exports: one module for each kind of document."""
