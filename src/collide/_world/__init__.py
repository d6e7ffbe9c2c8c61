"""`World`: `store` holds the objects, `find`, `events` and `slide` ask about them, and `world`
is the class that users see."""
