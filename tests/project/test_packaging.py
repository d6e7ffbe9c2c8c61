"""Importing stays light, and the check that each released wheel passes has teeth."""

import re
import runpy
import subprocess
import sys
import tomllib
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
        archive.writestr("collide2d.dist-info/entry_points.txt", "[numba_extensions]")
    absent = ["__init__.pxd", "capi/__init__.pxd", "capi/collide.h", "capi/header.pxd", "py.typed"]
    assert list(CHECK["faults_of"](wheel)) == [f"lacks collide/{name}" for name in absent] + faults


def test_the_published_page_has_no_dead_links():
    release = runpy.run_path(str(ROOT / ".ci" / "prepare_release.py"))
    home = "https://example.org/owner/collide"
    page = release["published_readme"]((ROOT / "README.md").read_text("utf-8"), home, "abc")
    assert "`pip install collide2d`" in page
    assert re.search(r"!\[.*\]\(https://\S+/raw/\w+/docs/overview.png\)", page)
    assert all(link.startswith("https://") for link in re.findall(r"\]\((.*?)\)", page))
    sample = "[a](docs/api.md#world) [b](#limits)\n```\nrows[0](x)\n```"
    assert release["published_readme"](sample, home, "abc") == (
        f"[a]({home}/blob/abc/docs/api.md#world) [b]({home}/blob/abc/README.md#limits)"
        "\n```\nrows[0](x)\n```"
    )
    project = tomllib.loads('[project]\nname = "collide2d"' + release["project_urls"](home, "abc"))
    assert project["project"]["urls"]["Issues"] == f"{home}/issues"
