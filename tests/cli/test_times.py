import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from Orange.data import Table

from orangecontrib.anomaly.learners import RobustOCSVMLearner


@pytest.fixture
def moments(readings):
    return pa.array(pd.to_datetime(readings["time"])).cast(pa.timestamp("ns"))


def write_parquet(readings, times):
    pq.write_table(pa.table({**readings.to_dict("list"), "time": times}), "in.parquet")


def write_csv(frame, name="canvas.csv"):
    frame.to_csv(name, index=False, encoding="utf-8-sig")
    return name


@pytest.mark.parametrize("zone", [None, "UTC", "-03:30", "Europe/Zurich"])
@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_parquet_times_come_back_from_csv(same_scores, readings, moments, unit, zone):
    write_parquet(readings, moments.cast(pa.timestamp(unit, zone)))
    output = same_scores("in.parquet", Table(write_csv(readings)))
    again = same_scores(write_csv(output[list(readings)], "again.csv"))
    assert again.equals(output)


@pytest.mark.parametrize("kind", [pa.date32(), pa.time32("ms"), pa.time64("us"), pa.time64("ns")])
def test_parquet_dates_and_times_of_day(scored, same_scores, readings, moments, kind, tmp_path):
    write_parquet(readings, moments.cast(kind))
    output = scored(tmp_path / "in.parquet")
    assert same_scores(write_csv(output[list(readings)])).equals(output)


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_nanoseconds_are_kept_and_read(same_scores, readings, moments, zone):
    ticks = pa.compute.add(moments.cast(pa.int64()), 7)
    write_parquet(readings, ticks.cast(pa.timestamp("ns", zone)))
    on_canvas = Table(write_csv(readings))
    output = same_scores("in.parquet", on_canvas)
    assert ".000000007" in output["time"][0]
    same_scores(write_csv(output[list(readings)], "again.csv"), on_canvas)


@pytest.mark.parametrize("ending", ["Z", "+00:00"])
def test_iso_zones(same_scores, readings, ending):
    zoned = readings.assign(time=[time and time + ending for time in readings["time"]])
    same_scores(write_csv(zoned, "zoned.csv"), Table(write_csv(readings)))


@pytest.mark.parametrize("spelt", [lambda t: f"{t:%Y%m%d}", lambda t: f"{t.timestamp():.0f}"])
def test_times_written_as_numbers(same_scores, clock_model, readings, spelt):
    readings["time"] = [time and spelt(pd.Timestamp(time)) for time in readings["time"]]
    same_scores(write_csv(readings))
    same_scores("canvas.csv", model=clock_model)
    model = RobustOCSVMLearner(use_columns={"time": "time"})(Table("canvas.csv"))
    same_scores("canvas.csv", model=model)


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%Y-%m-%dT%H:%M:%S+09:00", "%Y%m%d%H%M%S"]
)
def test_exported_spellings_score_as_on_the_canvas(same_scores, clock_model, readings, form):
    readings["time"] = pd.to_datetime(readings["time"]).dt.strftime(form)
    same_scores(write_csv(readings), model=clock_model)
    model = RobustOCSVMLearner(use_columns={"time": "time"})(Table("canvas.csv"))
    same_scores("canvas.csv", model=model)


def test_dates_in_the_other_order_than_the_models_are_refused(same_refusal, readings):
    times = pd.to_datetime(readings["time"]).dt
    trained = Table(write_csv(readings.assign(time=times.strftime("%d/%m/%Y"))))
    model = RobustOCSVMLearner(use_columns={"time": "time"})(trained)
    other = write_csv(readings.assign(time=times.strftime("%m/%d/%Y")), "other.csv")
    assert "is no date with the day first" in same_refusal(other, model)
