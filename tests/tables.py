"""Tables and learners that many tests share."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from orangecontrib.anomaly import learners, tutorials
from orangecontrib.anomaly.learners.positive_unlabeled import PULearner

SAMPLES = Path(tutorials.__file__).parent / "data"
CHECKED = learners.KnownNormal("checked", ["ok"])
# Those that score a row by itself.
LEARNERS = [getattr(learners, name) for name in learners.__all__ if name.endswith("Learner")]
LEARNERS.remove(learners.LogLearner)
PU_LEARNERS = [kind for kind in LEARNERS if issubclass(kind, PULearner)]
DETECTORS = [kind for kind in LEARNERS if kind not in PU_LEARNERS]
FEATURES = ["heat", "load", "noise"]
# The rows of `readings` that are anomalies.
PLANTED = list(range(114, 120))


def make(kind, **arguments):
    return kind(**({"known_normal": CHECKED} if kind in PU_LEARNERS else {}) | arguments)


def readings():
    """120 rows. A third are checked, and the last six lie 9 SD out."""
    z = np.random.default_rng(1).normal(size=(120, 3))
    z[PLANTED] = z[PLANTED] / 3 + 9 * np.vstack([np.eye(3), -np.eye(3)])
    frame = pd.DataFrame((z * [2, 0.25, 0.05] + [70, 5, 0.8]).round(3), columns=FEATURES)
    rows = np.arange(120)
    return frame.assign(checked=np.where((rows % 3 == 0) & (rows < 114), "ok", None))


def with_truth(frame):
    return frame.assign(truth=np.where(frame.index.isin(PLANTED), "bad", "good"))


def to_table(frame, target=None, metas=()):
    """Unlike Orange's readers, this keeps inf."""
    variables, columns = {}, {}
    for name, values in frame.items():
        if pd.api.types.is_numeric_dtype(values):
            variables[name], columns[name] = ContinuousVariable(name), values.to_numpy(float)
        elif name in metas:
            variables[name], columns[name] = StringVariable(name), values.fillna("").to_numpy()
        else:
            codes, levels = pd.factorize(values, sort=True)
            variables[name] = DiscreteVariable(name, list(levels))
            columns[name] = np.where(codes < 0, np.nan, codes)
    targets = [target] if isinstance(target, str) else list(target or ())
    features = [name for name in variables if name not in (*targets, *metas)]
    domain = Domain(*([variables[name] for name in part] for part in (features, targets, metas)))
    table = Table.from_domain(domain, len(frame))
    with table.unlocked():
        for name, values in columns.items():
            table.set_column(name, values)
    return table


def scores_of(table):
    return table.get_column("Outlier score").astype(float)


def flags_of(table):
    return table.get_column("Outlier").astype(float) == 1


def assert_same_rows(one, other):
    """Older builds of OpenBLAS round a score's last digit by the row's place in its batch."""
    first, second = (frame.astype({"Outlier score": float}) for frame in (one, other))
    pd.testing.assert_frame_equal(first, second, rtol=1e-12, atol=0)


def top(scores, count):
    return sorted(np.argsort(-scores, kind="stable")[:count].tolist())


@cache
def clean_fit(kind):
    return make(kind).train(to_table(readings()))


def _relabelled(*spellings):
    frame = readings()
    checked = frame.index[frame.checked.notna()]
    frame.loc[checked, "checked"] = np.resize(spellings, len(checked))
    return frame


def _csv(frame, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options)


def _with_first(name, values):
    return pd.concat([pd.Series(values, name=name), readings()], axis=1)


MARKUP = {"heat": "<b>x</b>", "load": "=1+1"}
# The readings as analysts save them.
SAME_SCORES = {
    "spellings": _csv(_relabelled("ok", "OK", "Ok ")),
    "one-or-blank": _csv(_relabelled("1")),
    "running-number": _csv(_with_first("no", range(501, 621))),
    "timestamp": _csv(_with_first("when", pd.date_range("2024-01-01", periods=120, freq="h"))),
    "empty-rows": _csv(readings()).replace("\n", "\n,,,\n", 3) + "\n\n",
    "decimal-comma": _csv(readings(), sep=";", decimal=","),
    "markup": _csv(readings().rename(columns=MARKUP)),
}
# All of those at once, but for the time stamp and the labels of 1 or blank.
UNTIDY = _csv(
    _with_first("no", range(501, 621))
    .assign(checked=_relabelled("ok", "OK", "Ok ").checked)
    .rename(columns=MARKUP),
    sep=";",
    decimal=",",
).replace("\n", "\n;;;;\n", 3)
MISREAD = {
    "decimal commas": _csv(
        readings().assign(noise=readings().noise + 1), sep=";", decimal=",", float_format="%.3f"
    ),
    "title row": "Readings of March,,,\n" + _csv(readings()),
}


def read(folder, text):
    (folder / "readings.csv").write_text(text, encoding="utf-8")
    return Table(str(folder / "readings.csv"))


def payments():
    """400 rows. The last 12 are of a rare type, and the 4 before them have a high amount."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"check {n}": rng.uniform(size=400) for n in range(2)})
    frame["Type"] = ["B"] * 388 + ["A"] * 12
    frame["Amount"] = np.r_[rng.uniform(80, 120, 384), 170, 171, 172, 173, rng.uniform(90, 110, 12)]
    return frame.round(2).assign(Ref=[f"P-{row}" for row in range(400)])
