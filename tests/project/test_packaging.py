"""Importing stays light, and the check that each released wheel passes has teeth."""

import runpy
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CHECK = runpy.run_path(str(ROOT / ".ci" / "check_wheel.py"))


def test_importing_loads_only_the_core():
    script = """if True:
        import importlib.util, sys, numpy
        before = set(sys.modules)
        import collide
        print(*set(sys.modules) - before)
    """
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    others = {
        name for name in loaded if not name.startswith(("collide", "numpy", "_cython", "cython"))
    }
    assert not others
    assert not [name for name in loaded if name.startswith(("collide._draw", "collide.formats"))]


@pytest.mark.parametrize(
    ("name", "size", "faults"),
    [
        ("collide/_core.pyd", 1, []),
        ("collide/_core.pyd", 2_000_000, ["is over the limit of 2,000,000 bytes"]),
        ("collide/_core.c", 1, ["has no use for collide/_core.c"]),
    ],
)
def test_the_wheel_check(tmp_path, name, size, faults):
    wheel = tmp_path / "collide2d.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr(name, bytes(size))
        for path in (ROOT / "src").rglob("*.py*"):
            if path.suffix in (".py", ".pyi"):
                archive.writestr(path.relative_to(ROOT / "src").as_posix(), "")
    assert list(CHECK["faults_of"](wheel)) == ["lacks collide/py.typed", *faults]
