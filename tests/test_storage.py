"""The model format."""

import io
import pickle
import pickletools
import subprocess
import sys

import numpy as np
import pytest
from Orange.classification import RandomForestLearner
from Orange.projection import PCA
from Orange.widgets.model.owloadmodel import OWLoadModel
from orangewidget.utils.filedialogs import RecentPath

from orangecontrib.anomaly import learners, storage
from orangecontrib.anomaly.storage.files import read_model
from tests.tables import LEARNERS, clean_fit, make, readings, to_table


def names_in(stored):
    """What unpickling would import."""
    names = []

    class Listing(pickle.Unpickler):
        def find_class(self, module, name):
            names.append(f"{module}.{name}")
            return lambda *arguments: arguments

    return names, Listing(io.BytesIO(stored)).load()


@pytest.mark.parametrize("kind", LEARNERS)
def test_a_saved_model_is_plain_values_behind_one_loader(kind):
    fit = clean_fit(kind)
    stored = pickle.dumps(fit.model)
    names, (version, content) = names_in(stored)
    assert (names, version) == (["orangecontrib.anomaly.storage.load"], storage.FORMAT)
    assert pickle.loads(content["connected"]) == []
    model, table = pickle.loads(stored), to_table(readings())
    np.testing.assert_array_equal(model.score(table), fit.model.score(table))
    assert (model.name, model.domain) == (fit.model.name, fit.model.domain)
    assert model.explain(table[-6:]) == fit.model.explain(table[-6:])


FIT_THEN_SAVE = """
import pickle
from Orange.data import Table
from orangecontrib.anomaly.cleaning.learner import UnexpectedValuesLearner

model = UnexpectedValuesLearner()(Table("iris")[::10, :2])
try:
    pickle.dumps(model)
except pickle.PicklingError as error:
    print(error)
import orangecontrib.anomaly.widgets.base.background
print(pickle.dumps(model, 0).split()[:2])
"""


def test_a_model_is_never_saved_as_a_plain_pickle():
    """The base of all widgets loads the format, as `learners` does. A feature alone does not."""
    printed = subprocess.check_output([sys.executable, "-c", FIT_THEN_SAVE], text=True)
    refusal, start = printed.splitlines()
    assert "Import orangecontrib.anomaly.learners" in refusal
    assert start == "[b'corangecontrib.anomaly.storage', b'load']"


def connected_model():
    steps = [lambda table: PCA(n_components=3)(table)(table)]
    forest = RandomForestLearner(5, random_state=0)
    return make(learners.SelfLearningPULearner, classifier=forest, preprocessors=steps, steps=1)(
        to_table(readings())
    )


def test_only_what_the_user_connected_stays_pickled():
    model, table = connected_model(), to_table(readings())
    connected = storage.dump(model)["connected"]
    words = {str(argument) for _, argument, _ in pickletools.genops(connected)}
    assert "RandomForestClassifier" in words
    assert not [word for word in words if "orangecontrib" in word]
    reloaded = read_model(io.BytesIO(pickle.dumps(model)))
    np.testing.assert_array_equal(reloaded.score(table), model.score(table))


def test_a_connected_part_that_does_not_open_is_named():
    content = storage.dump(connected_model())
    content["connected"] = content["connected"].replace(b"sklearn", b"nolearn")
    with pytest.raises(pickle.UnpicklingError, match="connected classifier or preprocessor"):
        storage.load(storage.FORMAT, content)


def test_a_model_from_a_newer_release_gives_a_message_in_load_model(tmp_path, monkeypatch, qtbot):
    path = tmp_path / "new.pkcls"
    with monkeypatch.context() as newer:
        newer.setattr(storage, "FORMAT", storage.FORMAT + 1)
        newer.setattr(storage, "dump", lambda model: "anything at all")
        path.write_bytes(pickle.dumps(clean_fit(learners.KNNLearner).model))
    with pytest.raises(ValueError, match="newer Orange3-Anomaly"):
        pickle.loads(path.read_bytes())
    widget = OWLoadModel()
    widget.recent_paths = [RecentPath(str(path), None, None)]
    widget.open_file()
    assert widget.Error.load_error.is_shown()
