"""Reading a model file of any format, on any version of scikit-learn."""

import pickle
from importlib import import_module
from typing import IO, Any

from ..model.anomaly_model import AnomalyModel
from . import FORMAT, dump, load

# What format 1 holds of scikit-learn. Its pickles are good for one version only.
BORROWED = {
    "sklearn.ensemble._iforest": {"IsolationForest"},
    "sklearn.metrics._dist_metrics": {"EuclideanDistance64", "newObj"},
    "sklearn.naive_bayes": {"GaussianNB"},
    "sklearn.neighbors._kd_tree": {"KDTree", "newObj"},
    "sklearn.neighbors._unsupervised": {"NearestNeighbors"},
    "sklearn.svm._classes": {"SVC"},
    "sklearn.tree._classes": {"DecisionTreeRegressor", "ExtraTreeRegressor"},
    "sklearn.tree._tree": {"Tree"},
}


class _Unopened:
    """Keeps what the file says of a scikit-learn object, and never builds it.

    One that belongs to a connected classifier or preprocessor pickles as the real thing again.
    """

    __slots__ = ("__dict__", "_arguments", "_state")
    origin: tuple[str, str]

    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self._state = state
        if isinstance(state, dict):
            self.__dict__.update(state)

    def __getstate__(self) -> Any:
        return self._state

    def __reduce__(self) -> tuple[Any, ...]:
        real = _real(type(self))
        if hasattr(self, "_arguments"):
            return real, tuple(map(_real, self._arguments)), self._state
        return object.__new__, (real,), self._state


def _real(value: Any) -> Any:
    if isinstance(value, type) and issubclass(value, _Unopened):
        module, name = value.origin
        return getattr(import_module(module), name)
    return value


class _Reader(pickle.Unpickler):
    """Unpickles a model without building the scikit-learn objects that format 1 holds."""

    def find_class(self, module: str, name: str) -> Any:
        if name in BORROWED.get(module, ()):
            return type(name, (_Unopened,), {"origin": (module, name)})
        return super().find_class(module, name)


def read_model(file: IO[bytes]) -> AnomalyModel | None:
    """The model, or None if the pickle holds something else."""
    model = _Reader(file).load()
    return load(FORMAT, dump(model)) if isinstance(model, AnomalyModel) else None
