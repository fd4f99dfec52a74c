"""Opening and upgrading what Orange's Save Model wrote."""

import pickle
from pathlib import Path

from ..estimators.checks import DataError
from ..files.writing import appearing_at, check_new
from ..model.anomaly_model import AnomalyModel
from ..storage import FORMAT
from ..storage.files import read_model

REMEDY = "Connect the Model output of an Anomaly widget to Save Model, and use that file."


def load_model(path: Path) -> AnomalyModel:
    if not path.is_file():
        raise DataError(f"{path}: there is no such file.")
    with path.open("rb") as file:
        try:
            # Text can be a valid pickle by accident; Save Model's start with a protocol mark.
            model = read_model(file) if file.peek(1).startswith(pickle.PROTO) else None
        except DataError as error:
            raise DataError(f"{path}: {error}") from None
        except ImportError as error:
            raise DataError(
                f"{path} needs software that is missing here ({error}). Install the packages "
                "that the Orange which saved it has."
            ) from None
        except Exception as error:
            raise DataError(f"{path} is damaged or is not a model ({error}). {REMEDY}") from None
    if model is None:
        raise DataError(f"{path} is not an Orange3-Anomaly model. {REMEDY}")
    return model


def upgrade(old: Path, new: Path) -> str:
    check_new(new)
    model = load_model(old)
    with appearing_at(new) as partial:
        partial.write_bytes(pickle.dumps(model))
    return f"Wrote {new} in format {FORMAT}."
