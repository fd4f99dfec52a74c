"""The first tutorial, followed from an empty canvas with the drags that its page lists."""

import re
from pathlib import Path

import numpy as np
import pytest
from Orange.evaluation import AUC, F1
from orangewidget.utils.filedialogs import RecentPath

from support.canvas import Canvas
from tests.tables import SAMPLES, flags_of

PAGE = (Path(__file__).parents[1] / "doc/first-steps.md").read_text("utf-8")
SELF_LEARNING = "Self-Learning / Boosted PU"


@pytest.fixture
def canvas(qtbot):
    empty = Canvas()
    yield empty
    empty.close()


def drag(canvas, source, sink):
    """Makes the link that the canvas prefers, and fails where it would ask."""
    for title in {source, sink} - {node.title for node in canvas.scheme.nodes}:
        canvas.add(title.removesuffix(" (1)"), title)
    proposed = canvas.scheme.propose_links(canvas.node(source), canvas.node(sink))
    (output, into, weight), *others = proposed
    assert all(other < weight for *_, other in others), (source, sink)
    return canvas.link(source, output.name, sink, into.name)


def test_the_page_can_be_followed(canvas):
    (name,) = re.findall(r"Save \[(.+?)\]", PAGE)
    canvas.add("File", recent_paths=[RecentPath(str(SAMPLES / name), None, None)])
    drags = re.findall(r"^\| (.+) \| (.+) \| (Data|Learner) \|$", PAGE, re.MULTILINE)
    assert len(drags) == 12
    for source, sink, carried in drags:
        link = drag(canvas, source, sink)
        assert link.source_channel.name == link.sink_channel.name == carried

    (prior,) = canvas.output("Class-Prior Estimation", "Prior")
    assert prior["Anomaly share"] == pytest.approx(0.1, abs=0.015)
    assert len(canvas.output("PU Pretraining", "Reliable Anomalies")) == pytest.approx(80, abs=10)
    for title, flagged in ((SELF_LEARNING, 110), ("Robust OCSVM", 120), ("Eta OCSVM", 120)):
        assert len(canvas.output(title, "Outliers")) == pytest.approx(flagged, abs=10)
    for title in ("Scatter Plot", "Scatter Plot (1)"):
        data = canvas[title].data
        in_corner = (data.get_column("sensor 1") > 65) & (data.get_column("sensor 7") < 15)
        assert np.mean(in_corner[flags_of(data)]) > 0.7

    results = canvas.output("Test and Score", "Evaluation Results")
    anomaly = results.domain.class_var.values.index("anomaly")
    assert len(results.learner_names) == 3
    assert AUC(results).min() > 0.98
    assert F1(results, target=anomaly).min() > 0.8
    assert canvas.errors() == []
