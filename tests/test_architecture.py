import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import orangecontrib.anomaly

ROOT = Path(orangecontrib.anomaly.__file__).parent
QT = {"AnyQt", "PyQt5", "PyQt6", "pyqtgraph", "orangewidget", "Orange.widgets"}


def ours(*names):
    return {f"orangecontrib.anomaly.{name}" for name in names}


def imports(path):
    package = ".".join(path.relative_to(ROOT.parents[1]).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


# A package imports only those in earlier layers.
LAYERS = [
    ["estimators"],
    ["columns"],
    ["answers"],
    ["model"],
    ["storage"],
    ["learners"],
    ["audit"],
    ["findings"],
    ["widgets", "cli"],
    ["tutorials"],
]


def later_than(package):
    (at,) = (at for at, layer in enumerate(LAYERS) if package in layer)
    return ours(*(name for layer in LAYERS[at:] for name in layer if name != package))


def test_every_package_has_its_layer():
    packages = {path.parent.name for path in ROOT.glob("*/__init__.py")}
    assert packages == {name for layer in LAYERS for name in layer}


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        *((name, later_than(name)) for layer in LAYERS for name in layer),
        *((name, QT) for layer in LAYERS for name in layer if name != "widgets"),
        ("estimators", {"Orange"}),
        ("widgets/plots", ours(*(name for layer in LAYERS[:-2] for name in layer))),
        ("widgets", {"PyQt5", "PyQt6"} | ours(*(f"widgets.{p.stem}" for p in ROOT.glob("*/ow*")))),
    ],
)
def test_imports_run_one_way(folder, forbidden):
    paths = list((ROOT / folder).rglob("*.py"))
    assert paths
    prefixes = tuple(f"{name}." for name in forbidden)
    assert [
        (p, name) for p in paths for name in imports(p) if f"{name}.".startswith(prefixes)
    ] == []


@pytest.mark.parametrize("folder", [name for layer in LAYERS[1:] for name in layer])
def test_no_object_uses_the_underscore_members_of_another(folder):
    used = [
        f"{path.name}: {ast.unparse(node)}"
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and re.match("_[^_]", node.attr)
        if ast.unparse(node.value) not in ("self", "cls", "super()")
    ]
    assert used == []


@pytest.mark.parametrize(
    ("folders", "pattern"),
    [
        (["widgets", "cli"], r"\.pipeline\b|\.preparation\.(encoders|readers)"),
        (
            ["columns", "answers", "model", "learners", "audit", "findings", "widgets", "cli"],
            r"hasattr\(",
        ),
    ],
)
def test_nobody_reaches_behind_a_model_or_probes_a_type(folders, pattern):
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    assert [path.name for path in paths if re.search(pattern, path.read_text("utf-8"))] == []


@pytest.mark.parametrize(("folder", "other"), [("benchmark", "scripts"), ("scripts", "benchmark")])
def test_benchmarks_and_scripts_keep_apart(folder, other):
    texts = [p.read_text("utf-8") for p in (Path(__file__).parents[1] / folder).glob("*.py")]
    assert texts and not [text for text in texts if re.search(f"(from|import) {other}", text)]


def loaded_by(module):
    code = f"import sys, {module}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_learners_load_neither_qt_nor_cvxpy():
    # Orange itself loads Qt when the binding is PyQt5.
    added = loaded_by("orangecontrib.anomaly.learners") - loaded_by("Orange")
    assert "orangecontrib.anomaly.estimators" in added
    assert not {"cvxpy", "Orange.widgets", "PyQt5.QtWidgets", "PyQt6.QtWidgets"} & added
