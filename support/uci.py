"""The UCI tables of the two papers, from a data folder that holds `uci/*.csv`."""

from pathlib import Path

import numpy as np
import pandas as pd

# Both papers take these classes as normal. They leave Shuttle's "High" out altogether.
NORMAL_CLASSES = {
    "shuttle": ["Rad.Flow"],
    "satellite": ["red soil", "grey soil", "very damp grey soil"],
    "ionosphere": ["good"],
}


def uci(folder: Path | str, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features, the normal mask and the anomaly mask."""
    table = pd.read_csv(Path(folder, "uci", f"{name}.csv"))
    classes = table.pop(table.columns[-1]).to_numpy(str)
    normal = np.isin(classes, NORMAL_CLASSES[name])
    return table.to_numpy(float), normal, ~normal & (classes != "High")
