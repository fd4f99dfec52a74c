"""A drag on the canvas makes the link that was meant, with no dialog."""

from itertools import product

import pytest
from orangecanvas.scheme import Scheme

from support.canvas import registry
from support.ows import KINDS
from tests.widgets.kinds import WIDGETS

OURS = [kind.name for kind in WIDGETS]


def sending(output):
    return [
        kind.name for kind in WIDGETS if output in [o.name for o in kind.get_signals("outputs")]
    ]


def drag(source, sink, with_file=False):
    """The output and the input that the canvas links; None where it would ask."""
    scheme = Scheme()
    file, start, end = (
        scheme.new_node(registry().widget(KINDS[k])) for k in ("File", source, sink)
    )
    if with_file:
        scheme.new_link(file, file.output_channel("Data"), end, end.input_channel("Data"))
    (output, into, weight), *others = scheme.propose_links(start, end)
    is_taken = into.single and scheme.find_links(sink_node=end, sink_channel=into)
    if others and (others[0][2] == weight or (is_taken and others[0][2] > 0)):
        return None
    return output.name, into.name


def main_output(name):
    return "Selected Data" if name == "Boundary Plot" else "Data"


@pytest.fixture(autouse=True)
def application(qapp):
    """Widget descriptions need one."""


def test_a_learner_goes_into_test_and_score_and_boundary_plot():
    assert len(sending("Learner")) == 8
    for name in sending("Learner"):
        assert drag(name, "Test and Score", with_file=True) == ("Learner", "Learner"), name
        for with_file in (False, True):
            assert drag(name, "Boundary Plot", with_file) == ("Learner", "Learners"), name


def test_a_model_goes_into_predictions_and_to_a_widget_that_has_its_data():
    assert len(sending("Model")) == 10
    for name in sending("Model"):
        for with_file in (False, True):
            assert drag(name, "Predictions", with_file) == ("Model", "Predictors"), name
        assert drag(name, "Save Model") == ("Model", "Model"), name
        assert drag(name, "Outlier Score", with_file=True) == ("Model", "Model"), name


def test_data_goes_everywhere_else():
    sinks = [*OURS, "Scatter Plot", "Data Table", "Test and Score", "Select Rows", "Save Data"]
    for source, sink in product(OURS, sinks):
        if not (sink == "Boundary Plot" and source in sending("Learner")):
            assert drag(source, sink) == (main_output(source), "Data"), (source, sink)
    for source in set(OURS) - set(sending("Model")):
        assert drag(source, "Predictions") == (main_output(source), "Data"), source


def test_a_drag_replaces_the_file_where_nothing_else_fits():
    with_second_input = {"Outlier Score", "Incident Timeline", "Boundary Plot"}
    for source, sink in product(OURS, set(OURS) - with_second_input):
        assert drag(source, sink, with_file=True) == (main_output(source), "Data"), (source, sink)


def test_drags_from_oranges_own_widgets():
    for sink in OURS:
        assert drag("File", sink) == ("Data", "Data"), sink
        assert drag("Import Spreadsheet", sink) == ("Data", "Data"), sink
    assert drag("Random Forest", "Self-Learning / Boosted PU") == ("Learner", "Learner")
