"""The benchmark tables. A data folder holds `adbench/*.npz` and `uci/*.csv`."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from Orange.data import Table
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import scale

from support.uci import uci

SLIDES_ANOMALIES = {"ionosphere": 8, "shuttle": 878, "breast-cancer": 10, "satellite": 87}


def standardise(X: np.ndarray) -> np.ndarray:
    return scale(X)


def adbench_table(folder: Path | str, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Features and the anomaly mask."""
    with np.load(Path(folder, "adbench", f"{name}.npz")) as arrays:
        return arrays["X"].astype(float), arrays["y"] == 1


def adbench(folder: Path | str) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    names = sorted(path.stem for path in Path(folder, "adbench").glob("*.npz"))
    if not names:
        raise SystemExit(f"{folder} has no adbench/*.npz files.")
    for name in names:
        yield name, *adbench_table(folder, name)


def slides_table(folder: Path | str, name: str, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """A table of Amer et al., unscaled: every normal row and a draw of the anomalies."""
    rng = np.random.default_rng(seed)
    if name == "breast-cancer":
        X, diagnosis = load_breast_cancer(return_X_y=True)
        normal = diagnosis == 1
        kept = np.flatnonzero(~normal)[: SLIDES_ANOMALIES[name]]
    else:
        X, normal, anomaly = uci(folder, name)
        kept = rng.choice(np.flatnonzero(anomaly), SLIDES_ANOMALIES[name], replace=False)
    rows = rng.permutation(np.concatenate([np.flatnonzero(normal), kept]))
    return X[rows], ~normal[rows]


def print_table(rows: dict[str, dict[str, float]], mean: bool = True) -> None:
    table = pd.DataFrame.from_dict(rows, orient="index")
    if mean:
        table.loc["mean"] = table.mean()
    print(table.round(4).to_string(), end="\n\n", flush=True)


def opened(frame: pd.DataFrame) -> Table:
    """As the File widget would have it."""
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "table.csv"))
        frame.to_csv(path, index=False)
        return Table(path)


def real_tables(folder: str, kind: str = "ordinary") -> Iterator[tuple[str, pd.DataFrame]]:
    for path in sorted(Path(folder, kind).glob("*.csv*")):
        yield path.name.partition(".")[0], pd.read_csv(path)
