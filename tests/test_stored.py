"""What earlier releases saved still opens, and gives the same results."""

import ast
import json
import pickle
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from Orange.data import Table

from scripts.canvas import Canvas
from scripts.stored_files import results
from tests.tables import flags_of, scores_of
from tests.widgets.kinds import WIDGETS

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.pkcls")), ids=lambda path: path.stem)
def test_a_saved_model_scores_and_explains_as_before(path):
    expected = json.loads((path.parent / "models.json").read_text())[path.stem]
    model, table = pickle.loads(path.read_bytes()), Table(str(path.parent / "readings.csv"))
    result = model.annotate(table)
    np.testing.assert_allclose(scores_of(result), expected["scores"], rtol=1e-5, atol=1e-6)
    np.testing.assert_array_equal(flags_of(result), model(table) == 1)
    assert model.threshold == expected["threshold"]
    assert model._explain(table[114:115])[0][0].column == "heat"


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.ows")), ids=lambda path: path.parent.name)
def test_a_saved_workflow_opens_whole(path, qtbot):
    canvas, root = Canvas(path), ElementTree.parse(path).getroot()
    try:
        assert canvas.errors() == []
        assert len(canvas.scheme.links) == len(root.findall("links/link"))
        titles = {node.get("id"): node.get("title") for node in root.findall("nodes/node")}
        assert set(titles.values()) == {"File", *(kind.name for kind in WIDGETS)}
        for stored in root.findall("node_properties/properties[@format='literal']"):
            widget = canvas[titles[stored.get("node_id")]]
            settings = ast.literal_eval(stored.text)
            del settings["savedWidgetGeometry"], settings["__version__"]
            assert {name: getattr(widget, name) for name in settings} == settings

        found = results(canvas)
        for key, expected in json.loads((path.parent / "workflow.json").read_text()).items():
            # A refitted forest depends on the version of scikit-learn.
            slack = 0.25 if key == "Self-Learning / Boosted PU: Outlier score" else 1e-3
            np.testing.assert_allclose(found[key], expected, atol=slack, err_msg=key)
    finally:
        canvas.close()
