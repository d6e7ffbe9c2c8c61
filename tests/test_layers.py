"""Imports run one way, cimports included, and every extension has a stub."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "src" / "collide"

# From the bottom up, as in docs/architecture.md. A module may use its own layer and those below.
LAYERS = [
    "_geom _hints _text _extras _atomic _images",
    "_index",
    "_kernels",
    "_loops",
    "_vec2 _values _outlines _shapes _parts _strides _results",
    "_array _arrays",
    "_tasks _batch _core _measure _casts _pairs",
    "_world _cocos _cocos_forms cocos _geojson _convert",
    "formats _pymunk _tracing",
    "_drawing _svg plot _sheet",
    "__init__ cli __main__",
]
LEVEL = {name: level for level, layer in enumerate(LAYERS) for name in layer.split()}

# These import what is above them, when they are called.
REACH_UPWARD = {"at", "_repr_svg_", "__geo_interface__"}

STATEMENT = re.compile(
    r"^(?P<indent> *)(?:from (?P<source>[\w.]+) )?c?import (?P<names>\([^)]*\)|.*)", re.MULTILINE
)


def module_of(path):
    parts = path.relative_to(PACKAGE).with_suffix("").parts
    return ".".join(parts[:-1] if parts[1:] and parts[-1] == "__init__" else parts)


SOURCES = sorted(path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".pyx", ".pxd"))
MODULES = set(map(module_of, SOURCES))


def imports_in(text):
    """Each module of the package that the text uses, and the function that does, if any."""
    for statement in STATEMENT.finditer(text):
        source, before = statement["source"] or "", text[: statement.start()]
        assert not source.startswith("."), "imports are absolute"
        functions = re.findall(r"^ *def (\w+)", before, re.MULTILINE) if statement["indent"] else []
        for name in re.findall(r"([\w.]+)(?: as \w+)?", statement["names"].partition("#")[0]):
            package, _, inner = f"{source}.{name}".lstrip(".").partition(".")
            if package == "collide":
                module = inner if inner in MODULES else inner.rpartition(".")[0] or "__init__"
                yield module, functions[-1] if functions else None


def downward_imports():
    """What each module uses. A .pyx and its .pxd are one module."""
    uses = {module: set() for module in MODULES}
    for path in SOURCES:
        for module, function in imports_in(path.read_text(encoding="utf-8")):
            if function not in REACH_UPWARD:
                uses[module_of(path)].add(module)
    return uses


def level_of(module):
    return LEVEL[module.partition(".")[0]]


def test_every_form_of_import_is_seen():
    text = (
        "from collide._geom.vec cimport (\n    Box, Vec,\n)\n"
        "from collide import _arrays as arrays, cocos\n"
        "cimport collide._core\n"
        "import numpy\n"
        "def at(self):\n    from collide import Placed\n"
    )
    assert set(imports_in(text)) == {
        ("_geom.vec", None),
        ("_arrays", None),
        ("cocos", None),
        ("_core", None),
        ("__init__", "at"),
    }


def test_every_module_has_a_layer():
    assert {module.partition(".")[0] for module in MODULES} == set(LEVEL)


def test_no_module_uses_a_higher_layer():
    upward = [
        (module, used)
        for module, uses in downward_imports().items()
        for used in uses
        if level_of(used) > level_of(module)
    ]
    assert upward == []


def test_no_modules_form_a_cycle():
    uses = downward_imports()
    assert set(TopologicalSorter(uses).static_order()) == MODULES  # or CycleError names the cycle


def test_every_extension_has_a_stub():
    loops = PACKAGE / "_loops"
    expected = {path.with_suffix(".pyi") for path in SOURCES if path.suffix == ".pyx"}
    expected.remove(loops / "table.pyi")  # it is built under the name of each instruction set
    expected.add(loops / "baseline.pyi")  # see stubtest_allowlist.txt for the others
    assert set(PACKAGE.rglob("*.pyi")) == expected
