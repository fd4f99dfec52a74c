"""Opening what Orange's Save Model wrote."""

import pickle
from pathlib import Path

from ..estimators.base import DataError
from ..learners.model import AnomalyModel

REMEDY = "Connect the Model output of an Anomaly widget to Save Model, and use that file."


def load_model(path: Path) -> AnomalyModel:
    if not path.is_file():
        raise DataError(f"{path}: there is no such file.")
    with path.open("rb") as file:
        try:
            # Text can be a valid pickle by accident; Save Model's start with a protocol mark.
            model = pickle.load(file) if file.peek(1).startswith(pickle.PROTO) else None
        except DataError as error:
            raise DataError(f"{path}: {error}") from None
        except ImportError as error:
            raise DataError(
                f"{path} needs software that is missing here ({error}). Install the packages "
                "that the Orange which saved it has."
            ) from None
        except Exception as error:
            raise DataError(f"{path} is damaged or is not a model ({error}). {REMEDY}") from None
    if not isinstance(model, AnomalyModel):
        raise DataError(f"{path} is not an Orange3-Anomaly model. {REMEDY}")
    return model
