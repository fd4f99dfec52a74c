import gzip
import lzma
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from Orange.data import Table

RESULTS = ["Outlier score", "Outlier"]


def as_csv(frame, **options):
    return frame.to_csv(index=False, **{"lineterminator": "\n"} | options)


def test_cells_come_out_as_they_went_in(scored, readings):
    cells = ["007", "12345678901234567890123", " a, b ", 'say "hi"', "NA", "1.50", "", "é\r"]
    readings["note"] = cells * (len(readings) // len(cells))
    pd.testing.assert_frame_equal(scored(readings).drop(columns=RESULTS), readings)


def test_quoted_line_breaks_across_partitions(scored, readings):
    plain = scored(readings)
    # Each of these lines would pass for a row.
    readings["note"] = "X,2025-01-01,70,0,north,1,x\n" * 9
    output = scored(readings)
    assert output.drop(columns="note").equals(plain)
    assert output["note"].equals(readings["note"])


@pytest.mark.parametrize(
    "spelling",
    [
        lambda frame: as_csv(frame, lineterminator="\r"),
        lambda frame: as_csv(frame).rstrip(),
        lambda frame: "\n" + as_csv(frame, lineterminator="\n\n"),
        lambda frame: as_csv(frame, lineterminator="\n  \n"),
        lambda frame: "\ufeff" + as_csv(frame, quoting=1),
        lambda frame: "Pump readings,,,,,\n" + as_csv(frame, lineterminator="\n,,,,,\n"),
    ],
    ids=["cr", "no last line end", "empty lines", "lines of spaces", "bom and quotes", "title"],
)
def test_spellings_of_a_file(scored, readings, spelling):
    assert scored(spelling(readings)).equals(scored(readings))


@pytest.mark.parametrize("separator", [";", "\t", "|"])
def test_the_header_shows_the_separator(score, scored, readings, separator):
    expected = scored(readings)["Outlier score"]
    assert score(as_csv(readings, sep=separator).replace(".", ",")).status == 0
    assert pd.read_csv("out.csv", dtype=str)["Outlier score"].equals(expected)


def test_names_match_in_any_case_and_order(scored, readings):
    changed = readings.rename(columns=lambda name: f" {name.upper()}").iloc[:, ::-1]
    assert scored(changed)[RESULTS].equals(scored(readings)[RESULTS])


def test_spaces_before_quotes(scored, readings):
    spaced = as_csv(readings).replace(",north", ', "north"')
    assert scored(spaced)[RESULTS].equals(scored(readings)[RESULTS])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_separator_decimal_mark_and_encoding(scored, readings, encoding):
    text = as_csv(readings, sep=";").replace(".", ",").encode(encoding)
    output = scored(text, separator=";", encoding=encoding, options=["--decimal", ","])
    assert output.equals(scored(readings).replace(r"\.", ",", regex=True))


def test_compressed_files_and_wildcards(scored, readings):
    Path("day1.csv.gz").write_bytes(gzip.compress(as_csv(readings[:70]).encode()))
    Path("day2.csv.xz").write_bytes(lzma.compress(as_csv(readings[70:]).encode()))
    assert scored(Path("day*.?z")).equals(scored(readings))


def test_inputs_are_lined_up_by_name(scored, readings):
    readings[80:].assign(extra=1.5).to_parquet("third.parquet", index=False)
    output = scored(readings[:40], readings[40:80].iloc[:, ::-1], Path("third.parquet"))
    assert output.drop(columns="extra").equals(scored(readings))
    assert list(output["extra"]) == [""] * 80 + ["1.5"] * 40


def test_a_header_alone_gives_a_header(scored, readings):
    readings[:0].to_parquet("none.parquet", index=False)
    output = scored(",".join(readings), readings[:0], Path("none.parquet"))
    assert output.empty
    assert list(output) == [*readings, *RESULTS]


def test_blank_and_repeated_names_lose_no_column(scored, readings):
    extra = pd.DataFrame([["a", "b", "c"]] * len(readings), columns=["x", "x", ""])
    output = scored(pd.concat([readings, extra], axis=1))
    assert list(output.loc[0, ["x (1)", "x (2)", "Feature 1"]]) == ["a", "b", "c"]


def test_a_missing_column_is_named_with_its_file(refusal, readings):
    message = refusal(readings, readings.drop(columns="drift"))
    assert "in2.csv lacks columns that the model needs: 'drift'" in message


@pytest.mark.parametrize(
    ("column", "cell"), [("heat", "warm"), ("heat", "70,5"), ("time", "01/02/2025")]
)
def test_an_unreadable_value_is_located(refusal, readings, column, cell):
    readings.loc[99, column] = cell
    assert f"in1.csv, row 100, column '{column}': '{cell}' is not" in refusal(readings)


def test_a_point_beside_decimal_commas_is_not_guessed(refusal, readings):
    readings.loc[0, "heat"] = "70.5"
    assert "row 1, column 'heat'" in refusal(readings, options=["--decimal", ","])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text.partition("\n")[2], "--header-row"),
        (lambda text: text.replace("id,", "heat,", 1), "'heat' more than once"),
        (lambda text: text.encode("cp1252"), "--encoding"),
        (lambda text: text.encode("utf-16"), "--encoding"),
        (lambda text: text + "A9,2025-01-01,70", "line 122: the header has 6 cells"),
        (lambda text: text.replace("A00050,", "A00050,x,"), "line 52: the header has 6 cells"),
        (lambda text: text.replace("\nA00119", '\nB,,70,0,north,"1\nA00119'), "line 121: a quot"),
        (lambda text: text.replace("A00001", '"A').replace("A00003", '"B'), "line 3: a quot"),
        (lambda text: text.replace("A00001", '"A'), "line 3: a quot"),
    ],
)
def test_a_malformed_file_is_refused_with_the_cause(refusal, readings, spoil, cause):
    message = refusal(spoil(as_csv(readings)))
    assert "in1.csv" in message
    assert cause in message


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone.csv", "no such file"),
        (".", "folder"),
        ("a.xlsx", "cannot be read as xlsx"),
        ("a.pq", "as Parquet"),
    ],
)
def test_what_is_no_table_is_refused(refusal, name, cause):
    Path("a.xlsx").write_bytes(b"PK")
    Path("a.pq").write_bytes(b"PAR1")
    assert cause in refusal(Path(name))


@pytest.mark.parametrize("filler", ["c", "s"])
def test_first_rows_that_look_like_an_orange_header_are_kept(scored, model, readings, filler):
    readings.loc[:1] = ""
    readings.loc[:1, ["id", "site"]] = filler
    assert len(scored(readings)) == 120


def test_a_quoted_crlf_survives_every_block_boundary(scored, readings):
    for shift in range(2):
        readings["note"] = "x" * (shift + 1) + "\r\n" * 300
        assert set(scored(readings[:30])["note"]) == {readings["note"][0]}


def test_oranges_type_prefixes(scored, readings):
    prefixed = readings.rename(columns={"heat": "C#heat", "site": "D#site", "id": "mS#id"})
    assert scored(prefixed)["Outlier"].equals(scored(readings)["Outlier"])


def test_parquet_booleans_and_views(score, scored, readings):
    columns = {name: pa.array(values, pa.string_view()) for name, values in readings.items()}
    pq.write_table(pa.table(columns | {"spare": pa.array(readings.spare == "1")}), "in.parquet")
    result = score(Path("in.parquet"), options=["--only-outliers"], output="out.parquet")
    assert result.status == 0, result.err
    expected = scored(readings, options=["--only-outliers"])
    assert pq.read_table("out.parquet")["id"].to_pylist() == list(expected["id"])


def test_tab_files_have_tabs(score, readings):
    readings.to_csv("in.tab", sep="\t", index=False)
    assert score(Path("in.tab"), readings, output="out.tab").status == 0
    assert len(Table("out.tab").get_column("Outlier score")) == 240


def test_a_workbook(scored, readings):
    typed = readings.assign(
        time=pd.to_datetime(readings.time), heat=pd.to_numeric(readings.heat)
    ).set_axis(readings.columns, axis=1)
    book = openpyxl.Workbook()
    for row in [list(typed), *typed.astype(object).where(typed.notna(), None).to_numpy().tolist()]:
        book.active.append(row)
    book.save("in.xlsx")
    columns = ["id", "site", "Outlier score", "Outlier"]
    assert scored(Path("in.xlsx"))[columns].equals(scored(readings)[columns])
