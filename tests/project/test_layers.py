"""Imports run one way, and the tree stays small enough to take in at a glance."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "src" / "collide"

# From the bottom up, as in docs/architecture.md. A file may use its own layer and those below.
LAYERS = [
    "_support _hints _records capi",
    "_engine.base",
    "_engine.index",
    "_engine",
    "_simd",
    "_drivers",
    "_bindings",
    "_core",
    "_pickles cocos _interop formats",
    "_draw plot",
    "__init__ cli __main__",
    "_interop.numba",
]
LEVEL = {name: level for level, layer in enumerate(LAYERS) for name in layer.split()}

# These import what is above them, when they are called.
REACH_UPWARD = {"_repr_svg_", "__geo_interface__", "_numba_type_", "_from_geometries"}

STATEMENT = re.compile(
    r"^(?P<indent> *)(?:from (?P<source>[\w.]+) )?c?import (?P<names>\([^)]*\)|.*)", re.MULTILINE
)
TYPES_ONLY = re.compile(r"^if TYPE_CHECKING:\n(?: .*\n|\n)*", re.MULTILINE)
DEFINITION = re.compile(r"^(?:cdef|def|class) (?!extern|enum:)[^(\n=]*?(\w+)[(:]", re.MULTILINE)
PROSE = re.compile(r'"""[\s\S]*?"""|"[^"\n]*"|#.*')


def module_of(path):
    parts = path.relative_to(PACKAGE).with_suffix("").parts
    return ".".join(parts[:-1] if parts[1:] and parts[-1] == "__init__" else parts)


SUFFIXES = (".py", ".pyx", ".pxd", ".pxi")
SOURCES = sorted(path for path in PACKAGE.rglob("*") if path.suffix in SUFFIXES)
MODULES = set(map(module_of, SOURCES))


def imports_in(text):
    """Each module of the package that the text uses, and the function that does, if any."""
    text = TYPES_ONLY.sub("", text)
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
    uses = {module: set() for module in MODULES}
    for path in SOURCES:
        for module, function in imports_in(path.read_text(encoding="utf-8")):
            if function not in REACH_UPWARD:
                uses[module_of(path)].add(module)
    return uses


def level_of(module):
    return LEVEL.get(".".join(module.split(".")[:2])) or LEVEL[module.partition(".")[0]]


def included_files():
    text = (PACKAGE / "_core.pyx").read_text(encoding="utf-8")
    return [PACKAGE / name for name in re.findall(r'^include "(.*)"', text, re.MULTILINE)]


def test_every_form_of_import_is_seen():
    text = (
        "from collide._engine.base.vec cimport (\n    Vec, vec,\n)\n"
        "from collide import _records as records, cocos\n"
        "cimport collide._core\n"
        "import numpy\n"
        "def at(self):\n    from collide import Placed\n"
    )
    assert set(imports_in(text)) == {
        ("_engine.base.vec", None),
        ("_records", None),
        ("cocos", None),
        ("_core", None),
        ("__init__", "at"),
    }


def test_every_module_has_a_layer():
    assert {module.partition(".")[0] for module in MODULES} == {
        name.partition(".")[0] for name in LEVEL
    }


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


def test_the_core_includes_every_part_once():
    assert sorted(included_files()) == sorted(PACKAGE.rglob("*.pxi"))


def test_no_included_file_calls_a_later_one():
    """Included files share their names and so have no imports to check."""
    later, upward = set(), []
    for path in reversed(included_files()):
        code = PROSE.sub("", path.read_text(encoding="utf-8"))
        called = set(re.findall(r"(?<![\w.])(?<!def )(\w+)[(.]", code))
        defined = set(DEFINITION.findall(code))
        upward += [(path.name, used) for used in (called - defined) & later]
        later |= defined
    assert upward == [("single.pxi", "Placed")]  # `shape.at` gives an array for arrays of poses


def test_there_are_few_extensions_and_each_has_a_stub():
    assert sorted(map(module_of, PACKAGE.rglob("*.pyx"))) == ["_core", "_simd.table"]
    assert (PACKAGE / "_core.pyi").exists()
    assert (PACKAGE / "_simd" / "baseline.pyi").exists()  # the table is built under this name


def test_few_files_lie_at_the_top():
    files = [path for path in PACKAGE.iterdir() if path.suffix in (*SUFFIXES, ".pyi", ".typed")]
    assert len(files) <= 16
