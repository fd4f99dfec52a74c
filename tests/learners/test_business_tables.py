"""Categories, codes, amounts, blanks, fillers and copies, read as the analyst means them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import DiscreteVariable, Domain, Table
from Orange.preprocess import Continuize, Impute
from Orange.preprocess.transformation import Lookup
from Orange.projection import PCA
from scipy.stats import spearmanr

from orangecontrib.anomaly import learners
from orangecontrib.anomaly.columns.formatting.wording import number_text
from orangecontrib.anomaly.columns.parsing import amounts
from orangecontrib.anomaly.learners.pu_chain import Chain
from orangecontrib.anomaly.model.reasons import sentence
from tests import faults
from tests.tables import CHECKED, SAMPLES, make, read, readings, to_table

AUTO, ROBUST = learners.AutoDetectorLearner, learners.RobustOCSVMLearner
DETECTORS = [AUTO, ROBUST, learners.EtaOCSVMLearner]
every_detector = pytest.mark.parametrize("kind", DETECTORS)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def flagged(fit):
    return fit.scores > fit.model.threshold


def why(fit):
    return {use.name: use.why for use in fit.training.uses}


@pytest.mark.parametrize("kind", [*DETECTORS, learners.SelfLearningPULearner])
def test_a_filler_is_named_and_hides_nothing(kind, rng):
    fit = make(kind).train(to_table(faults.filler_values(rng)))
    assert flagged(fit)[-4:].all()
    assert flagged(fit)[:12].sum() <= 1
    assert "-999 in 'heat'" in " ".join(fit.notes)


def test_a_price_of_999_is_no_filler(rng):
    prices = np.r_[rng.uniform(5, 600, 200).round(), [999] * 5]
    assert "filler" not in " ".join(ROBUST().train(to_table(pd.DataFrame({"p": prices}))).notes)


def test_a_blank_breaks_no_relation(rng):
    fit = AUTO().train(to_table(faults.blank_cells(rng)))
    assert flagged(fit)[-5:].all()
    assert flagged(fit)[:16].sum() <= 2


@every_detector
@pytest.mark.parametrize("values", ["overheat", 3.5])
def test_a_value_in_an_almost_blank_column_is_odd(kind, values, rng):
    frame = faults.mostly_blank(rng)
    frame["alarm"] = frame.alarm.map({"overheat": values})
    fit = kind().train(to_table(frame))
    assert flagged(fit)[-3:].all()
    assert "missing values" not in " ".join(fit.notes)


def test_thin_and_repeated_rows_are_reported():
    frame = pd.concat([readings(), readings()[:7]], ignore_index=True)
    frame.loc[50:51, ["heat", "load"]] = np.nan
    notes = " ".join(ROBUST().train(to_table(frame)).notes)
    assert "whose scores say little: 2." in notes
    assert "exactly repeat an earlier row: 7." in notes


@every_detector
def test_a_price_index_is_no_id(kind, rng):
    assert flagged(kind().train(to_table(faults.not_an_id(rng))))[-1]


@pytest.mark.parametrize("name", ["Reading no.", "Reading"])
def test_a_running_number_is_still_an_id_in_a_sample(name, rng):
    table = to_table(faults.machine(rng, 100_000).assign(**{name: np.arange(100_000)}))
    fit = ROBUST().train(table[rng.permutation(100_000)[:900]])
    assert why(fit)[name] == "looks like an ID"


@every_detector
def test_a_broken_copy_is_odd(kind, rng):
    table = to_table(faults.broken_copy(rng))
    model = pickle.loads(pickle.dumps(kind(known_normal=CHECKED)(table)))
    assert model.score(table).argmax() == 299
    assert "always agreed with invoiced" in sentence(model.explain(table[299:])[0])


def test_a_code_that_parts_from_its_name_is_odd(rng):
    code = rng.integers(5, size=200)
    frame = faults.machine(rng, 200).assign(unit=[f"u{n}" for n in code], **{"unit code": 9 - code})
    model = ROBUST()(to_table(frame))
    frame.loc[7, "unit code"] = 5 + (frame.loc[7, "unit code"] - 4) % 5
    assert model.score(to_table(frame)).argmax() == 7


@every_detector
def test_codes_are_guessed_and_no_region_floods_the_list(kind, rng):
    frame = faults.payments(rng)
    fit = kind(contamination=0.05).train(to_table(frame))
    assert why(fit)["card"] == why(fit)["place"] == "looks like codes"
    assert why(fit)["amount"] == "numbers; compared by ratio"
    assert frame.region[flagged(fit)].value_counts().max() < flagged(fit).sum() / 4


@pytest.mark.parametrize("kind", [*DETECTORS, learners.IsolationForestLearner])
def test_oddness_rises_smoothly_with_rarity(kind, rng):
    counts = np.geomspace(900, 2, 40).astype(int)
    states = np.repeat([f"s{number}" for number in range(40)], counts)
    frame = faults.machine(rng, len(states)).assign(state=states)
    model = kind()(to_table(frame))
    probes = frame.groupby("state", sort=False).head(1).assign(heat=60, load=12, noise=3, speed=200)
    scores = model.score(to_table(probes))
    # The commonest values are all ordinary, in no particular order.
    assert spearmanr(scores[8:], -counts[8:]).statistic > 0.9
    assert scores[:8].max() < scores[counts < 25].min()
    assert np.abs(np.diff(scores)).max() < np.ptp(scores) / 3


def test_thousands_of_values_in_a_text_meta_are_used(tmp_path, rng):
    frame = faults.machine(rng, 4000).assign(vendor=[f"v{n}" for n in rng.zipf(1.2, 4000) % 1500])
    table = read(tmp_path, frame.to_csv(index=False))
    model = ROBUST()(table)
    assert table.domain["vendor"].is_string
    assert "vendor" in [variable.name for variable in model.columns]
    np.testing.assert_array_equal(model(model.data_to_model_domain(table).X), model(table))


def test_a_tenth_is_as_odd_as_ten_times(rng):
    frame = pd.DataFrame({"amount": rng.lognormal(4, 0.8, 2000)})
    middle = frame.amount.median()
    probes = pd.DataFrame({"amount": [middle / 10, middle, middle * 10, 0, -20]})
    low, usual, high, zero, refund = ROBUST()(to_table(frame)).score(to_table(probes))
    assert low - usual == pytest.approx(high - usual, rel=0.1)
    assert refund > zero > low


WRITTEN = {
    "dollars": lambda value: f"${value:,.2f}",
    "euros": lambda value: f"{value:,.2f} €".translate(str.maketrans(",.", ".,")),
    "spaces": lambda value: f"{value:,.2f}".replace(",", "\u00a0"),
    "per cent": lambda value: f"{value:.2f}%",
}


@pytest.mark.parametrize("style", WRITTEN)
def test_signs_and_separators_give_the_same_scores(style, tmp_path, rng):
    frame = faults.payments(rng)
    expected = ROBUST().train(read(tmp_path, frame.to_csv(index=False)))
    written = frame.assign(amount=frame.amount.map(WRITTEN[style]))
    table = read(tmp_path, written.to_csv(index=False))
    np.testing.assert_allclose(ROBUST().train(table).scores, expected.scores)
    np.testing.assert_allclose(expected.model.score(table), expected.scores)


@given(st.lists(st.integers(-(10**11), 10**11), min_size=1), st.sampled_from(list(WRITTEN)))
def test_written_amounts_are_read_back(cents, style):
    texts = pd.Series([WRITTEN[style](value / 100) for value in cents])
    (mark,) = amounts.notations(texts)
    np.testing.assert_allclose(amounts.parsed(texts, mark), np.divide(cents, 100))


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda n: f"{n + 1},{n + 100}", "decimal commas or thousands.*Import Spreadsheet"),
        (lambda n: f"{'$€'[n % 2]}{n}.50", "the signs '\\$ €'"),
    ],
)
def test_an_ambiguous_amount_is_named_unless_it_is_ignored(write, cause, tmp_path):
    frame = readings().assign(cost=list(map(write, range(120))), phone="555 01")
    table = read(tmp_path, frame.to_csv(index=False))
    with pytest.warns(UserWarning, match=f"text in 'cost': .*{cause}"):
        ROBUST()(table)
    assert ROBUST(use_columns={"cost": False}).train(table).cautions == []


def test_roles_override_the_guesses(tmp_path):
    when = pd.date_range("2024-01-01 12:00", periods=120, freq="7D").strftime("%Y-%m-%d %H:%M")
    frame = readings()[:114].assign(when=["2024-01-06 03:00", *when[:113]], grade=[1, 2] * 57)
    table = read(tmp_path, frame.to_csv(index=False))
    fit = AUTO(use_columns={"when": "time", "load": "category", "grade": "amount"}).train(table)
    roles = {use.name: use.role for use in fit.training.uses if use.used}
    assert roles.items() >= {"when": "time", "load": "category", "grade": "amount"}.items()
    assert fit.scores.argmax() == 0
    with pytest.raises(ValueError, match="'heat' should hold times"):
        AUTO(use_columns={"heat": "time"})(table)
    with pytest.raises(ValueError, match="role of 'heat' must be one of"):
        AUTO(use_columns={"heat": "colour"})(table)


@pytest.mark.parametrize("step", [Continuize(), lambda table: PCA(n_components=6)(table)(table)])
def test_a_model_of_derived_columns_scores_its_training_file_alike(step):
    table = Table(str(SAMPLES / "pumps.csv"))
    table = table.transform(Domain([table.domain[name] for name in ("Shift", "Flow", "Power")]))
    fit = ROBUST().train(step(table))
    np.testing.assert_allclose(fit.model.score(table), fit.scores, atol=1e-6)


def renamed(table):
    shift = table.domain["shift"]
    edited = DiscreteVariable("Turn", ("D", "N"), compute_value=Lookup(shift, np.arange(2.0)))
    return table.transform(Domain([*table.domain.attributes[:3], edited]))


@pytest.mark.parametrize("step", [Impute(), Continuize(), renamed])
def test_a_new_category_stays_unusual_behind_a_derived_column(step):
    frame = readings()[:114].drop(columns="checked").assign(shift=["day", "night"] * 57)
    model = ROBUST()(step(to_table(frame)))
    frame.loc[5, "shift"] = "Sunday"
    assert model.score(to_table(frame)).argmax() == 5
    assert sentence(model.explain(to_table(frame)[5:6])[0]).startswith("New shift: Sunday")


def test_a_users_reason_column_stays_a_feature_down_the_chain():
    table = to_table(readings().assign(Reason=np.resize(["wear", "leak"], 120)))
    chained = Chain.sent_on(
        table, CHECKED.read(table)[0], {"known_normal": CHECKED, "use_columns": None}
    )
    scored = make(learners.ConvexPULearner)(chained).annotate(chained)
    assert "Reason" in make(learners.ConvexPULearner)(scored).domain


@pytest.mark.parametrize("suffix", ["csv", "tab"])
def test_scoring_an_exported_result_again_leaves_no_stale_flag(suffix, tmp_path):
    table = to_table(readings().assign(Reason=np.resize(["wear", "leak"], 120)))
    path = str(tmp_path / f"result.{suffix}")
    ROBUST()(table).annotate(table).save(path)
    if suffix == "csv":
        pd.read_csv(path, skiprows=[1, 2]).to_csv(path, index=False)
    again = AUTO()(Table(path)).annotate(Table(path))
    names = [variable.name for variable in (*again.domain.attributes, *again.domain.metas)]
    assert names[4:] == ["Reason", "Outlier score (earlier)", "Outlier score", "Outlier"]


@pytest.mark.parametrize(
    ("value", "text"), [(3.7, "3.7"), (6107.2, "6,107"), (0.012345, "0.0123"), (-0.0, "0")]
)
def test_numbers_are_written_as_people_read_them(value, text):
    assert number_text(value) == text


def test_a_value_with_two_per_cent_of_the_rows_ranks_below_rarer_ones_and_odd_numbers(rng):
    state = np.repeat(["CA", "NY", "TX", "OK", "AK"], [2000, 1200, 715, 80, 5])
    frame = faults.machine(rng, 4000).assign(state=state)
    frame.loc[:9, "heat"] = 80
    highest = np.argsort(-AUTO().train(to_table(frame)).scores)[:20]
    assert set(highest) >= {*range(10), *range(3995, 4000)}


def test_a_users_own_truth_beside_a_score_is_kept():
    own = {"Outlier score": np.arange(120.0) ** 2, "Outlier": [0, 1] * 60, "Reason (text)": "a"}
    table = to_table(readings().assign(**own))
    result = ROBUST()(table).annotate(table)
    np.testing.assert_array_equal(result.get_column("Outlier"), own["Outlier"])
    assert result.domain["Reason (text)"] in result.domain.attributes
