import ast
import re
import subprocess
import sys
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import pytest

import orangecontrib.anomaly

ROOT = Path(orangecontrib.anomaly.__file__).parent
QT = {"AnyQt", "PyQt5", "PyQt6", "pyqtgraph", "orangewidget", "Orange.widgets"}


def ours(*names):
    return {f"orangecontrib.anomaly.{name}" for name in names}


@cache
def parsed(path):
    return ast.parse(path.read_text(encoding="utf-8"))


@cache
def nodes(path, *kinds):
    return [node for node in ast.walk(parsed(path)) if isinstance(node, kinds)]


def imports(path):
    package = ".".join(path.relative_to(ROOT.parents[1]).parts[:-1])
    for node in nodes(path, ast.Import, ast.ImportFrom):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        else:
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


FEATURES = ["audit", "logs", "cleaning"]
CORE = ["columns", "answers", "model", "training", "findings"]
# A package imports only those in earlier layers.
LAYERS = [
    ["estimators"],
    ["columns"],
    ["files"],
    *([name] for name in CORE[1:]),
    FEATURES,
    ["storage"],
    ["learners"],
    ["widgets", "cli"],
    ["tutorials"],
]
PACKAGES = [name for layer in LAYERS for name in layer]
COLUMN_LAYERS = [["formatting"], ["parsing"], ["roles"], ["encoding"]]
WIDGET_LAYERS = [
    ["base"],
    ["plots"],
    ["panels"],
    ["fitting"],
    ["review"],
    ["pu", "ranking", "boundaries", "importing", *FEATURES],
]


def not_before(layers, parent=""):
    """For each folder, those that it must not import."""
    for at, layer in enumerate(layers):
        for name in layer:
            others = (other for later in layers[at:] for other in later if other != name)
            yield parent.replace(".", "/") + name, ours(*(parent + other for other in others))


@pytest.mark.parametrize(
    ("parent", "layers"), [("", LAYERS), ("columns", COLUMN_LAYERS), ("widgets", WIDGET_LAYERS)]
)
def test_every_package_has_its_layer(parent, layers):
    packages = {path.parent.name for path in (ROOT / parent).glob("*/__init__.py")}
    assert packages == {name for layer in layers for name in layer}


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        *not_before(LAYERS),
        *not_before(COLUMN_LAYERS, "columns."),
        *not_before(WIDGET_LAYERS, "widgets."),
        *((name, QT) for name in PACKAGES if name != "widgets"),
        *((name, {"Orange"}) for name in ("estimators", "logs/estimators", "cleaning/estimators")),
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


@pytest.mark.parametrize("folder", PACKAGES[1:])
def test_no_object_uses_the_underscore_members_of_another(folder):
    used = [
        f"{path.name}: {ast.unparse(node)}"
        for path in (ROOT / folder).rglob("*.py")
        for node in nodes(path, ast.Attribute)
        if re.match("_[^_]", node.attr)
        if ast.unparse(node.value) not in ("self", "cls", "super()")
    ]
    assert used == []


def sources(folders):
    return {path: path.read_text("utf-8") for f in folders for path in (ROOT / f).rglob("*.py")}


def test_widgets_and_the_command_do_not_reach_behind_a_model():
    behind = re.compile(r"\.pipeline\b|\.preparation\.(encoders|readers)")
    assert [p.name for p, text in sources(["widgets", "cli"]).items() if behind.search(text)] == []


def test_nobody_probes_an_encoder_or_a_scorer():
    from orangecontrib.anomaly import learners  # noqa: F401  Defines every subclass.
    from orangecontrib.anomaly.columns.encoding.encoder import Encoder
    from orangecontrib.anomaly.model.scorers.base import Scorer

    def family(kind):
        return {kind.__name__}.union(*map(family, kind.__subclasses__()))

    kinds = family(Encoder) | family(Scorer)
    # Storage has to tell parts apart, to convert and to conceal them.
    probes = [
        f"{path.name}: {ast.unparse(node)}"
        for path in sources(set(PACKAGES[1:]) - {"storage"})
        for node in nodes(path, ast.Call)
        if isinstance(node.func, ast.Name) and (called := node.func.id)
        if called == "hasattr"
        or (called == "isinstance" and kinds & set(re.findall(r"\w+", ast.unparse(node.args[1]))))
    ]
    assert probes == []


# "log" alone is also the logarithm, and "correction" is a member of every reason.
FEATURE_WORDS = re.compile(
    r"(?<![a-z])(audit\w*|incidents?|logs|(?:a|the|its|whole) log(?!-)|log_(?:model|reader|scorer)"
    r"|cleaning|slips?|typos?|unexpected values|working.paper)(?![a-z])"
)


def test_the_core_names_no_feature():
    named = [
        f"{path.relative_to(ROOT)}: {word}"
        for path, text in sources([*CORE, "widgets/review", "widgets/ranking"]).items()
        for word in FEATURE_WORDS.findall(re.sub("(?<=[a-z])(?=[A-Z])", "_", text).lower())
    ]
    assert named == []


def test_every_class_says_what_it_is():
    silent = [
        f"{path.relative_to(ROOT)}: {node.name}"
        for path in sources(PACKAGES)
        for node in parsed(path).body
        if isinstance(node, ast.ClassDef) and not ast.get_docstring(node)
    ]
    assert silent == []


@pytest.mark.parametrize(("folder", "other"), [("benchmark", "scripts"), ("scripts", "benchmark")])
def test_benchmarks_and_scripts_keep_apart(folder, other):
    texts = [p.read_text("utf-8") for p in (Path(__file__).parents[1] / folder).glob("*.py")]
    assert texts and not [text for text in texts if re.search(f"(from|import) {other}", text)]


# Orange itself loads Qt when the binding is PyQt5.
ADDED_TO_ORANGE = """
import sys, Orange
before = set(sys.modules)
import orangecontrib.anomaly.learners
print(*set(sys.modules) - before)
"""


def test_learners_load_neither_qt_nor_cvxpy():
    added = set(subprocess.check_output([sys.executable, "-c", ADDED_TO_ORANGE], text=True).split())
    assert "orangecontrib.anomaly.estimators" in added
    assert not {"cvxpy", "Orange.widgets", "PyQt5.QtWidgets", "PyQt6.QtWidgets"} & added
