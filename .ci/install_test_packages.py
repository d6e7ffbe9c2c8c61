"""Installs pytest, and each other package of the test group that has a wheel for this Python.

Arguments go to pip, such as a version of NumPy to keep to.
"""

import subprocess
import sys
import tomllib
from pathlib import Path

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
INSTALL = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:"]

for package in PROJECT["dependency-groups"]["test"]:
    if subprocess.run([*INSTALL, package, *sys.argv[1:]], check=package == "pytest").returncode:
        print(f"{package} has no wheel here, so the tests that need it will be skipped")
