"""A module that a user might write is built against whichever `collide` is imported."""

import ctypes
import importlib.util
import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.one_pair import QUESTIONS, assert_same_as_python, assert_same_errors

import collide

pytest.importorskip("Cython")
pytest.importorskip("setuptools")

HERE = Path(__file__).parent
MANUAL = HERE.parents[1] / "docs" / "compiled.md"
CIRCLE = 1  # as in collide.h
SETUP = """
import collide
from Cython.Build import cythonize
from setuptools import Extension, setup

client = Extension("client", ["client.pyx"], include_dirs=[collide.get_include()],
                   extra_compile_args=["-O0"])
setup(ext_modules=cythonize(client, language_level=3), script_args=["build_ext", "--inplace"])
"""


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    [example] = re.findall(r"```cython\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    (folder / "client.pyx").write_text((HERE / "client.pyx").read_text("utf-8") + example)
    build = subprocess.run(
        [sys.executable, "-c", SETUP], cwd=folder, capture_output=True, text=True
    )
    assert build.returncode == 0, build.stdout + build.stderr
    [binary] = [path for path in folder.iterdir() if path.suffix in (".so", ".pyd")]
    spec = importlib.util.spec_from_file_location("client", binary)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question.__name__)
def test_every_pair_of_kinds_has_pythons_bits(client, question):
    assert_same_as_python(getattr(client, question.__name__), question)


def test_bad_values_raise_pythons_errors(client):
    assert_same_errors(lambda question: getattr(client, question.__name__))


@pytest.mark.parametrize(
    ("x", "radius", "kind", "complaint"),
    [
        (0, -0.5, CIRCLE, "radius must not be negative"),
        (1e51, 1, CIRCLE, "x is too large"),
        (math.nan, 1, CIRCLE, "x must be finite"),
        (0, 1, 99, "kind must be a CollideKind, not 99"),
    ],
)
def test_a_query_checks_the_structs_that_it_is_given(client, x, radius, kind, complaint):
    with pytest.raises(ValueError, match=complaint):
        client.circles_meet(x, radius, kind)


def test_only_a_shape_is_taken_from_python(client):
    assert client.holds(collide.Circle(0, 0, 1), (0.5, 0), 0, 0, 0)
    with pytest.raises(TypeError, match="must be a shape"):
        client.holds(collide.Circles([0], 0, 1), (0, 0), 0, 0, 0)


def test_the_manuals_example(client):
    rng = np.random.default_rng(0)
    scene = collide.Compound(collide.Circles(*rng.uniform(0, 20, (2, 30)), 1))
    robot, poses = collide.Polygon.regular(0, 0, 1, 5), rng.uniform(0, 20, (200, 3))
    expected = collide.intersects(scene, robot.at(*poses.T)).sum()
    assert 0 < client.count_crashes(scene, robot, poses) == expected < 200


def test_an_older_library_is_refused_and_a_newer_one_taken(client, monkeypatch):
    compiled_for, name = client.version(), b"collide._core.c_interface"
    new_capsule = ctypes.PYFUNCTYPE(
        ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
    )(("PyCapsule_New", ctypes.pythonapi))
    version = ctypes.c_int(compiled_for + 1)
    capsule = new_capsule(ctypes.addressof(version), name, None)
    monkeypatch.setattr(collide._core, "c_interface", capsule)
    assert client.version() == compiled_for + 1
    version.value = compiled_for - 1
    with pytest.raises(ImportError, match=f"compiled for version {compiled_for} "):
        client.version()
