"""What earlier releases saved still opens, and gives the same results."""

import ast
import json
import pickle
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import sklearn
from Orange.data import Table
from packaging.version import Version

from orangecontrib.anomaly.cli import main
from orangecontrib.anomaly.columns.added import role
from orangecontrib.anomaly.learners.pu_chain import Chain
from orangecontrib.anomaly.storage.machine_names import with_names
from orangecontrib.anomaly.storage.tags import ARGUMENTS, STORED_NAMES
from scripts import stored_jobs
from scripts.stored_files import results
from support.canvas import Canvas
from tests.tables import CHECKED, PLANTED, flags_of, scores_of, top
from tests.widgets.kinds import WIDGETS

STORED = Path(__file__).parent / "stored"


# A workflow is fitted anew as it opens, and these methods grow scikit-learn's random trees.
RANDOM = {
    "PU Baselines",
    "PU Pretraining",
    "Review",
    "Self-Learning / Boosted PU",
    "Unexpected Values",
}
SAID = "answer", "note", "date", "kind", "revised"
every_model = pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/*.pkcls")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
# From this version on, scikit-learn cannot unpickle the trees of earlier ones.
NEW_TREES = Version(sklearn.__version__) >= Version("1.10")


@cache
def stored_table(path):
    return Table(str(path))


@cache
def stored_results(folder):
    return json.loads((folder / "models.json").read_text())


def check(model, path):
    expected = stored_results(path.parent)[path.stem]
    table = stored_table(path.parent / expected.get("data", "readings.csv"))
    table = table.to_sparse() if path.stem == "sparse" else table
    result = model.annotate(table)
    np.testing.assert_allclose(scores_of(result), expected["scores"], rtol=1e-5, atol=1e-6)
    np.testing.assert_array_equal(model(table), expected.get("predicted", flags_of(result)))
    assert model.threshold == expected["threshold"]
    row, column = expected.get(
        "reason", (len(table) - 6, "sparse columns" if path.stem == "sparse" else "heat")
    )
    (reasons,) = model.explainer(table)(np.array([row]))
    assert reasons[0].column == column


@every_model
def test_load_model_opens_a_saved_model_with_its_scores(path):
    stored = path.read_bytes()
    if NEW_TREES and b"sklearn.tree._tree" in stored:
        pytest.skip("A format-1 forest needs `orange-anomaly upgrade` here.")
    check(pickle.loads(stored), path)


@every_model
def test_the_command_upgrades_a_saved_model_on_any_scikit_learn(path, tmp_path):
    new = tmp_path / "new.pkcls"
    assert main(["upgrade", str(path), str(new)]) == 0
    assert b"sklearn" not in new.read_bytes()
    check(pickle.loads(new.read_bytes()), path)


def test_an_upgrade_overwrites_no_file(tmp_path):
    (new := tmp_path / "new.pkcls").write_text("taken")
    assert main(["upgrade", str(STORED / "format-1" / "KNNLearner.pkcls"), str(new)]) == 1
    assert new.read_text() == "taken"


def test_every_stored_tag_still_takes_its_arguments():
    for path in STORED.glob("*/tags.json"):
        for tag, arguments in json.loads(path.read_text()).items():
            stored = STORED_NAMES.get(tag, {})
            assert set(arguments) <= {stored.get(name, name) for name in ARGUMENTS[tag]}, tag


@pytest.mark.parametrize("name", ["scored", "ranked"])
def test_a_pickled_table_still_computes_its_columns(name):
    saved = Table(str(STORED / "format-1-more" / f"{name}.pkl"))
    plain = Table(str(STORED / "format-1-more" / "readings.csv"))
    for domain in (saved.domain, pickle.loads(pickle.dumps(saved.domain))):
        for variable in filter(role, domain.metas):
            if variable.compute_value is not None:
                np.testing.assert_allclose(
                    plain.get_column(variable), saved.get_column(variable).astype(float)
                )
    if name == "scored":
        chain = Chain.reaching(saved, None)
        assert (chain.source, chain.prior, chain.pretraining["basis"]) == (CHECKED, 0.9, "raw")


def check_same_findings(now, then, key):
    """The planted rows that it found are found again, and hardly any others."""
    if key.endswith("score"):
        then, now = (np.isin(np.arange(120), top(scores, 6)) for scores in (then, now))
    planted = np.isin(np.arange(120), PLANTED)
    if key.startswith("Unexpected Values"):
        # It checks the heat alone.
        planted[[115, 116, 118, 119]] = False
    assert (then * planted).any(), key
    assert (now >= then * planted).all(), key
    assert now.sum() <= then.sum() + 1, key


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/every-widget.ows")), ids=lambda path: path.parent.name
)
def test_a_saved_workflow_opens_whole(path, qtbot):
    canvas, root = Canvas(path), ElementTree.parse(path).getroot()
    try:
        assert canvas.errors() == []
        assert len(canvas.scheme.links) == len(root.findall("links/link"))
        titles = {node.get("id"): node.get("title") for node in root.findall("nodes/node")}
        assert set(titles.values()) <= {"File", "Kinds", *(kind.name for kind in WIDGETS)}
        for stored in root.findall("node_properties/properties[@format='literal']"):
            widget = canvas[titles[stored.get("node_id")]]
            settings = ast.literal_eval(stored.text)
            del settings["savedWidgetGeometry"], settings["__version__"]
            earlier = settings.pop("answers", [])
            opened = {name: getattr(widget, name) for name in settings}
            if widget.name == "Incident Timeline":
                for side in (opened, settings):
                    side["selection"] = with_names(side["selection"], ["day", "night"])
            assert opened == settings
            for before, now in zip(earlier, widget.answers if earlier else [], strict=True):
                assert all(now[key] == before[key] for key in before.keys() & set(SAID))

        found, stored = results(canvas), json.loads((path.parent / "workflow.json").read_text())
        if path.parent.name == "format-3":
            # Its six top rows included one that was set aside. Now six are left besides.
            assert found["Not set aside"][:5] == pytest.approx(
                stored.pop("Not set aside"), abs=1e-3
            )
            assert sum(found["Kinds: Outlier"]) == sum(stored.pop("Kinds: Outlier")) + 1
        if path.parent.name == "format-4":
            # A workflow is cut anew as it opens, and that release's cut flagged an ordinary row.
            assert stored["Anomaly Detector: Outlier"][8] == 1
            stored["Anomaly Detector: Outlier"][8] = 0
        if path.parent.name in ("format-3", "format-4"):
            # In those releases, the answers unflagged these rows, which nobody had judged.
            for row in (8, 40, 61, 91, 114, 118, 119):
                stored["Review: Outlier"][row] = 1
        for key, expected in stored.items():
            title, _, column = key.partition(": ")
            if title in RANDOM and column in ("Outlier score", "Outlier"):
                check_same_findings(np.array(found[key]), np.array(expected), key)
            else:
                np.testing.assert_allclose(found[key], expected, atol=1e-3, err_msg=key)
    finally:
        canvas.close()


@pytest.mark.parametrize(
    "path", sorted(STORED.glob("*/jobs.ows")), ids=lambda path: path.parent.name
)
def test_saved_corrections_and_marks_still_hold(path, qtbot):
    canvas = Canvas(path)
    try:
        assert canvas.errors() == []
        assert stored_jobs.results(canvas) == json.loads(path.with_suffix(".json").read_text())
    finally:
        canvas.close()
