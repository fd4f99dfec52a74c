"""Between a model's parts and plain values."""

import pickle
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, StringVariable, TimeVariable, Variable

from ..columns.derived import Hidden, Steps, sealed
from ..columns.digests import new_salt
from ..columns.parsing.zones import named_zone, zone_name, zoned
from ..estimators.checks import DataError
from .concealing import LISTING_VALUES, concealed
from .derived_steps import StepsPickler
from .tags import ARGUMENTS, BUILDERS, TAGS

VARIABLES = {
    "number": ContinuousVariable,
    "category": DiscreteVariable,
    "text": StringVariable,
    "time": TimeVariable,
}
VARIABLE_TYPES = {kind: name for name, kind in VARIABLES.items()}
# Fixed, since a newer Python's default may be one that an older cannot read.
PROTOCOL = 4


class UnreadableModel(DataError, pickle.UnpicklingError):
    """Orange's Load Model shows a message for an UnpicklingError, and crashes on most others."""


def encode(root: Any) -> dict[str, Any]:
    """What is not ours came from the user: a classifier, or columns that a preprocessor derives.

    Those are pickled together, which keeps what they share.
    """
    connected: list[Any] = []
    derived: list[tuple[Variable, dict[str, Any]]] = []
    salt = new_salt()

    def plain(value: Any, lists_values: bool = False) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if type(value) in (list, tuple):
            return type(value)(plain(item, lists_values) for item in value)
        if type(value) is dict:
            return {"tag": "dict", "items": plain(list(value.items()))}
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            layout = {"dtype": value.dtype.str, "shape": value.shape}
            return {"tag": "array", **layout, "bytes": value.tobytes()}
        value = value if lists_values else concealed(value, salt)
        if tag := TAGS.get(type(value)):
            return {"tag": tag} | {
                stored: plain(getattr(value, name), (tag, name) in LISTING_VALUES)
                for stored, name in ARGUMENTS[tag].items()
            }
        if type(value) in VARIABLE_TYPES and value.compute_value is None:
            return {"tag": "column", **_described(value)}
        if isinstance(value, Variable):
            derived.append((value, {}))
            return derived[-1][1]
        return as_connected(value)

    def as_connected(value: Any) -> dict[str, Any]:
        connected.append(value)
        return {"tag": "connected", "index": len(connected) - 1}

    tree = plain(root)
    # Derived columns share their steps, so they are filled in once all are known.
    fresh = [variable for variable, _ in derived if not sealed(variable)]
    class_var = getattr(getattr(root, "model", root), "class_var", None)
    pickler = StepsPickler(fresh, class_var, salt, PROTOCOL)
    places = {id(variable): at for at, variable in enumerate(fresh)}
    new, numbers = pickler.steps(), dict[Steps, int]()
    for variable, entry in derived:
        steps, place = sealed(variable) or (new, places[id(variable)])
        if steps is None:
            entry |= as_connected(variable)
        else:
            number = numbers.setdefault(steps, len(numbers))
            entry |= {"tag": "derived column", "steps": number, "place": place}
    return {
        "root": _renamed(tree, pickler.names) if pickler.names else tree,
        "connected": pickle.dumps(connected, PROTOCOL),
        "steps": [(s.salt, s.pickled, list(map(tuple, s.texts)), s.columns) for s in numbers],
    }


def _renamed(value: Any, names: dict[str, str]) -> Any:
    """Some parts know a column by its name alone."""
    if isinstance(value, list | tuple):
        return type(value)(_renamed(item, names) for item in value)
    if isinstance(value, dict):
        return {key: _renamed(item, names) for key, item in value.items()}
    return names.get(value, value) if isinstance(value, str) else value


def _described(variable: Variable) -> dict[str, Any]:
    settings: dict[str, Any] = {"name": str(variable.name)}
    if variable.is_discrete:
        settings["values"] = tuple(map(str, variable.values))
    if variable.is_time:
        settings |= {"have_date": int(variable.have_date), "have_time": int(variable.have_time)}
        if zone := zone_name(variable.timezone):
            settings["zone"] = zone
    return {"type": VARIABLE_TYPES[type(variable)], **settings}


def decode(content: dict[str, Any]) -> Any:
    try:
        connected = pickle.loads(content["connected"])
        derived = [
            Steps(salt, pickled, [Hidden(*text) for text in texts], columns).concealed()
            for salt, pickled, texts, columns in content.get("steps", ())
        ]
    except Exception as error:
        raise UnreadableModel(
            f"This model holds a connected classifier or preprocessor that does not open here "
            f"({error}). Use the Orange and add-ons that saved it, or fit it again."
        ) from error

    def built(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(built, value))
        if not isinstance(value, dict):
            return value
        parts = {name: built(part) for name, part in value.items()}
        match parts.pop("tag"):
            case "dict":
                return dict(parts["items"])
            case "array":
                return np.frombuffer(parts["bytes"], parts["dtype"]).reshape(parts["shape"]).copy()
            case "column":
                zone = parts.pop("zone", None)
                variable = VARIABLES[parts.pop("type")](**parts)
                return zoned(variable, named_zone(zone)) if zone else variable
            case "connected":
                return connected[parts["index"]]
            case "derived column":
                return derived[parts["steps"]][parts["place"]]
            case tag:
                return BUILDERS[tag](**{ARGUMENTS[tag][key]: part for key, part in parts.items()})

    try:
        return built(content["root"])
    except (KeyError, TypeError, ValueError) as error:
        raise UnreadableModel(
            f"This model is damaged, or needs a newer Orange3-Anomaly ({error!r}). Update the "
            "add-on, or save the model again."
        ) from error
