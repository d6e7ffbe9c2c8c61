"""Runs Python in a child process that can import the tests' own packages."""

import os
from pathlib import Path


def child_environment(**variables):
    paths = [str(Path(__file__).parents[1]), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths)), **variables}
