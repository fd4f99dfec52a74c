"""Write the examples' tables: python -m scripts.example_data DATA_DIR

DATA_DIR is a benchmark data folder; see doc/specialists/benchmarks.md.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer

from support.uci import uci

FOLDER = Path(__file__).parents[1] / "orangecontrib/anomaly/tutorials/data"
STATUS = {"status": ("anomaly normal", "class"), "checked": ("d", "meta")}
FEET = {"Adelie": "pink", "Chinstrap": "pink", "Gentoo": "orange"}


def write_tab(name: str, table: pd.DataFrame, roles: dict[str, tuple[str, str]]) -> None:
    """Types and roles go in the header, so that the File widget needs no settings."""
    header = [(column, *roles.get(column, ("c", ""))) for column in table.columns]
    lines = ["\t".join(line) + "\n" for line in zip(*header, strict=True)]
    body = table.to_csv(sep="\t", header=False, index=False, float_format="%.6g")
    (FOLDER / name).write_text("".join(lines) + body, encoding="utf-8")


def with_status(table: pd.DataFrame, anomaly: np.ndarray, checked: int) -> pd.DataFrame:
    """`checked` is "ok" for a random draw of the normal rows."""
    known = np.random.default_rng(0).choice(np.flatnonzero(~anomaly), checked, replace=False)
    return table.assign(
        status=np.where(anomaly, "anomaly", "normal"),
        checked=np.where(np.isin(np.arange(len(table)), known), "ok", ""),
    )


def tumours() -> None:
    table, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    table["diagnosis"] = np.where(benign, "benign", "malignant")
    drawn = table[benign == 0].sample(19, random_state=0)
    table = pd.concat([table[benign == 1], drawn]).sort_index()
    write_tab("tumours.tab", table, {"diagnosis": ("malignant benign", "class")})


def uci_sample(folder: str, name: str, size: int, checked: int, columns: dict[str, int]) -> None:
    X, normal, anomaly = uci(folder, name)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(normal | anomaly))[:size]
    table = pd.DataFrame({title: X[rows, index] for title, index in columns.items()})
    write_tab(f"{name}.tab", with_status(table, anomaly[rows], checked), STATUS)


def overlap() -> None:
    """A normal cloud and three clusters of anomalies, a fifth of the unlabeled rows.

    The clusters lie on one side, since the paper's first model is a straight line.
    """
    parts, anomaly = [], np.arange(800) < 100
    angles = np.radians([-20, 45, 110])[np.arange(100) % 3]
    for name, distance in (("little", 5.0), ("some", 3.0), ("much", 1.8)):
        points = np.random.default_rng(0).normal(size=(800, 2))
        points[anomaly] += distance * np.c_[np.cos(angles), np.sin(angles)]
        table = pd.DataFrame(points.round(3), columns=["x", "y"])
        parts.append(with_status(table, anomaly, 300).assign(overlap=name))
    roles = STATUS | {"overlap": ("little some much", "meta")}
    write_tab("overlap.tab", pd.concat(parts), roles)


def pumps() -> None:
    """A made-up log with the habits of real spreadsheets, and four planted faults."""
    rng, size = np.random.default_rng(0), 400
    flow = rng.uniform(20, 60, size)
    table = pd.DataFrame(
        {
            "Reading no.": np.arange(1001, 1001 + size),
            "Taken at": pd.date_range("2025-03-01", periods=size, freq="h"),
            "Shift": rng.choice(["day", "Day", "night", "NIGHT "], size),
            "Flow": flow.round(1),
            "Power": (2 + flow / 5 + rng.normal(0, 0.2, size)).round(2),
            "Temperature": rng.normal(62, 2.5, size).round(1),
            "Vibration": rng.normal(0.8, 0.05, size).round(2),
            "Voltage": 400,
            "Checked": rng.choice(["ok", "OK", "", "", ""], size),
        }
    )
    table.loc[rng.choice(size, 12, replace=False), "Temperature"] = np.nan
    faults = {
        57: {"Vibration": 1.4},
        133: {"Temperature": 81.5},
        245: {"Flow": 24.0, "Power": 13.1},
        318: {"Temperature": 6.2},
    }
    for row, values in faults.items():
        table.loc[row, [*values, "Checked"]] = [*values.values(), ""]
    table.to_csv(FOLDER / "pumps.csv", index=False)


def sales(folder: str) -> None:
    """All the reports on a dozen products that were often inspected."""
    table = pd.read_csv(Path(folder, "sales.csv.gz"))
    products = table.groupby("Prod").anomaly.agg(["size", "count"]).query("100 <= size <= 400")
    table = table[table.Prod.isin(products.query("count >= 20").sample(12, random_state=0).index)]
    table = table.assign(anomaly=table.anomaly.map({0: "ok", 1: "fraud"}))
    table.columns = ["Salesperson", "Product", "Quantity", "Value", "Inspection"]
    roles = {"Salesperson": ("d", ""), "Product": ("d", ""), "Inspection": ("d", "meta")}
    write_tab("sales.tab", table, roles)


def penguins(folder: str) -> None:
    """The real measurements, with the slips that typing brings. Rows count from 1."""
    table = pd.read_csv(Path(folder, "ordinary", "penguins.csv.gz"), dtype=str, na_filter=False)
    table.index += 1
    table = table.replace(r"\.0$", "", regex=True)
    table.insert(1, "feet", table.species.map(FEET))
    table.loc[[12, 87, 160, 233, 290], "body_mass_g"] += " g"
    table.loc[[18, 73, 125], "island"] = ["Torgerson", "torgersen", "Torgerson"]
    table.loc[301, "feet"] = "orange"
    table.loc[41, "bill_length_mm"] = table.loc[41, "bill_length_mm"].replace(".", "")
    table.to_csv(FOLDER / "penguins.csv", index=False)


def temperatures(folder: str) -> None:
    """Every third reading. The windows of the known incidents are a meta column."""
    table = pd.read_csv(Path(folder, "logs", "machine_temperature.csv.gz"))[::3].round(1)
    table.columns = ["Time", "Temperature", "Known incident"]
    table["Known incident"] = table["Known incident"].map({0: "no", 1: "yes"})
    write_tab("machine.tab", table, {"Time": ("t", ""), "Known incident": ("no yes", "meta")})


def passengers(folder: str) -> None:
    """A real monthly series, in which one July is cut to what a spring month has."""
    table = pd.read_csv(Path(folder, "series", "datasets-AirPassengers.csv.gz"))
    table.columns = ["Month", "Passengers (thousands)"]
    table.loc[table.Month == "1957-07-01", "Passengers (thousands)"] = 350
    table.to_csv(FOLDER / "passengers.csv", index=False)


def payments(folder: str) -> None:
    """Whole vendors, since the tests compare a vendor's payments. The cells stay as they are."""
    table = pd.read_csv(Path(folder, "exports", "payments.csv.gz"), dtype=str, na_filter=False)
    is_small = table.groupby("VendorNum").VendorNum.transform("size") <= 150
    table[table.VendorNum.str.endswith("7") & is_small].to_csv(FOLDER / "payments.csv", index=False)


if __name__ == "__main__":
    (data_folder,) = sys.argv[1:]
    tumours()
    uci_sample(data_folder, "shuttle", 1500, 400, {f"sensor {n + 1}": n for n in range(9)})
    bands = {"green": 16, "red": 17, "infrared 1": 18, "infrared 2": 19}
    uci_sample(data_folder, "satellite", 1500, 300, bands)
    overlap()
    pumps()
    sales(data_folder)
    penguins(data_folder)
    temperatures(data_folder)
    passengers(data_folder)
    payments(data_folder)
