"""Collide's speed beside the libraries that its users would otherwise choose."""

import os

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"  # Its greeting would land in the table.
