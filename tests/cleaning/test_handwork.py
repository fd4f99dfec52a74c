"""Changes by hand, rules about formats, and rules that would drop a part of a value."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orangecontrib.anomaly.cleaning.corrections.addresses import CellFinder
from orangecontrib.anomaly.cleaning.corrections.decisions import ACCEPT, EDIT, KEEP
from orangecontrib.anomaly.cleaning.corrections.formats import formats_of
from orangecontrib.anomaly.cleaning.corrections.handwork import (
    Step,
    can_reverse,
    reformatted,
    replacement,
    reversal,
    value_counts,
)
from orangecontrib.anomaly.cleaning.corrections.losses import dropped
from orangecontrib.anomaly.cleaning.corrections.patterns import pattern_of
from orangecontrib.anomaly.cleaning.corrections.suggestions import Group
from orangecontrib.anomaly.cleaning.corrections.tables import changes_table, corrections
from orangecontrib.anomaly.cleaning.corrections.wording import cautions, decision_lines
from orangecontrib.anomaly.model.reasons import Basis, Peers, Reason
from tests.cleaning.test_corrections import SALT, edited, settled
from tests.tables import to_table


def column_of(values, first=0, **others):
    numbers = first + np.arange(len(values), dtype=float)
    return to_table(pd.DataFrame({"no": numbers, "a": values, **others}))


def made(table, steps):
    return [step.decision(CellFinder(table), SALT) for step in steps]


def news(resolution):
    changes = corrections(resolution)
    return changes["a"]["new"].to_dict() if changes else {}


def rewritten(old, new, texts):
    (found,) = formats_of([(old, new)])
    return found.rewrite(texts)


def accepted_rule(table, fixes, pattern=None):
    group = Group("a", "", np.array([*fixes]), np.array([*fixes.values()], object), True, pattern)
    return made(table, [Step(group, ACCEPT, is_rule=True)])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(-(10**11), 10**11), st.dates(date(1900, 1, 1), date(2100, 1, 1)))
def test_a_format_keeps_the_number_or_the_date(cents, day):
    amount = cents / 100
    text = "-" * (cents < 0) + f"£{abs(amount):,.2f}"
    assert rewritten("£11,175.96", "11175.96", [text]) == {text: f"{amount:.2f}"}
    text = f"{day.day}/{day.month}/{day.year} 09:30"
    assert rewritten("25/03/2024", "2024-03-25", [text]) == {text: f"{day} 09:30"}


@pytest.mark.parametrize(
    ("old", "new", "texts", "wanted"),
    [
        ("£1,175.96", "1175.96", ["$5.00", "£5k", "(£5.00)", "7.5"], {}),
        ("1.234,50", "1234.50", ["1.250", "7,5", "007"], {"7,5": "7.5"}),
        ("25/03/2024", "03/25/2024", ["04/05/2024", "13/05/2024"], {"13/05/2024": "05/13/2024"}),
        ("03/03/2024", "2024-03-03", ["04/05/2024"], {"04/05/2024": None}),
        ("3 March 2024", "2024-03-03", ["14 Jan 2025"], {"14 Jan 2025": "2025-01-14"}),
        ("1474 5471", "1474-5471", ["0028 0836"], {"0028 0836": "0028-0836"}),
    ],
)
def test_a_format_takes_only_what_it_can_read_in_one_way(old, new, texts, wanted):
    assert rewritten(old, new, texts) == wanted


def test_another_value_is_no_format():
    assert not formats_of([("£12", "13"), ("-5 g", "5 g x 2"), ("Bxnd", "Bend"), ("9%", "0.09")])


def test_a_typed_format_is_a_rule_for_other_amounts_and_says_what_it_drops():
    table = column_of(["£11,175.96", "12.50", "£8.00", "$3.00"])
    cells = reformatted(settled(table, []), "a", "£11,175.96", "11175.96")
    rule = made(table, [Step(cells, EDIT, is_rule=True)])
    assert news(settled(table, rule)) == {0: "11175.96", 2: "8.00"}
    assert not cautions(settled(table, rule))
    assert not [text for text in ("£", "175.96") if text in repr(rule)]
    later = settled(column_of(["4.00", "£2,000,000.10", "-£7.25", "€1.00"], 50), rule)
    assert news(later) == {1: "2000000.10", 2: "-7.25"}
    assert cautions(later)[0].startswith("A rule drops “£” from 2 cells of 'a'")
    assert decision_lines(later)[0][4] == "Yes, for this format"


def test_accepted_dates_are_a_rule_until_the_order_is_in_doubt():
    rule = accepted_rule(column_of(["2024-03-01", "25/03/2024"]), {1: "2024-03-25"})
    later = settled(column_of(["05/04/2024", "2024-04-09", "30/04/2024"], 50), rule)
    assert (news(later), cautions(later)) == ({0: "2024-04-05", 2: "2024-04-30"}, [])
    later = settled(column_of(["04/05/2024", "04/30/2024"], 50), rule)
    assert not news(later)
    assert "not applied to 2 cells" in cautions(later)[0]


@pytest.mark.parametrize(
    ("old", "new", "gone"),
    [
        ("1474-547X", "1474-547", "X"),
        ("Grade A+", "Grade A", "+"),
        ("-5", "5", "-"),
        ("$2 kg", "2", "$ kg"),
        ("12 oz.", "12 oz", ""),
        ("12 ounce", "12 oz", ""),
        ("3 March 2024", "2024-03-03", ""),
        ("N/A", "", ""),
    ],
)
def test_what_a_change_drops(old, new, gone):
    assert dropped(old, new) == gone


def test_a_stored_rule_keeps_its_own_table_and_drops_no_letter_from_the_next():
    table = column_of(["1474-547X", "0028-0836", "2041-172X"])
    rule = accepted_rule(table, {0: "1474-547"}, pattern_of("1474-547X", "1474-547"))
    assert news(settled(table, rule)) == {0: "1474-547", 2: "2041-172"}
    later = column_of(["0036-8075", "1095-920X"], 50)
    (warning,) = cautions(resolution := settled(later, rule))
    assert not news(resolution)
    assert "would drop “X” from 1 cell of 'a', as in 1095-920X → 1095-920" in warning
    assert not cautions(settled(later, [*rule, edited(later, 1, "a", "1095-920X")]))
    longer = column_of(["1474-547X", "0028-0836", "2041-172X", "1095-920X"])
    assert 3 not in news(settled(longer, rule))


@pytest.mark.parametrize(("old", "new"), [("m", "male"), ("", "male"), (-999.0, "")])
def test_a_value_is_replaced_in_all_its_cells(old, new):
    other = 5.0 if isinstance(old, float) else "female"
    table = column_of([old or None, other] * 20)
    rule = made(table, replacement(settled(table, []), "a", [old], new, True))
    assert news(resolution := settled(table, rule)) == dict.fromkeys(range(0, 40, 2), new)
    assert dict(zip(*value_counts(resolution, "a"), strict=True)) == {new: 20, other: 20}
    assert news(settled(column_of([other, old or None], 50), rule)) == {1: new}


def test_a_replacement_follows_earlier_edits_and_its_rule_does_not():
    table = column_of(["male", "female", "female"])
    decisions = [edited(table, 1, "a", "male")]
    decisions += made(table, replacement(settled(table, decisions), "a", ["male"], "M", True))
    assert news(settled(table, decisions)) == {0: "M", 1: "M"}


def reversed_at(table, reason):
    cells = {0: [reason]}
    before = settled(table, [], cells)
    assert can_reverse(before, 0, "a")
    after = settled(table, made(table, reversal(before, 0, "a", False)), cells)
    assert not after.open_counts.any()
    return after


@pytest.mark.parametrize("correction", ["aquired", None])
def test_a_reversed_spelling_changes_the_common_one(correction):
    table = column_of(["acquired", "aquired", "new", "aquired"])
    reason = Reason("a", "acquired", "aquired", basis=Basis.SPELLING, correction=correction)
    after = reversed_at(table, reason)
    assert news(after) == {1: "acquired", 3: "acquired"}
    reasons = changes_table(after, corrections(after)).get_column("Reason")
    assert set(reasons) == {"Reversed: aquired → acquired"}


def test_a_reversal_reaches_only_what_the_cell_was_compared_with():
    table = column_of(["Bend", "Gary", "Gary", "Gary"], zip=["1", "1", "1", "2"])
    reason = Reason("a", "Bend", "Gary", basis=Basis.KEY_MAJORITY, peers=Peers(3, "zip"))
    assert news(reversed_at(table, reason)) == {1: "Bend", 2: "Bend"}
    table = column_of(["12 oz.", "16 oz", "8 oz", "1 l"])
    reason = Reason("a", "12 oz.", "12 oz", basis=Basis.FORMAT, correction="12 oz")
    assert news(reversed_at(table, reason)) == {1: "16 oz.", 2: "8 oz."}


def test_what_is_only_unlikely_is_not_accepted_reversed_or_made_a_rule():
    table = column_of([0.0, 0.0, 21.0])
    reason = Reason("a", 0.0, 21.0, basis=Basis.PEERS, variable=table.domain["a"])
    cells = {0: [reason], 1: [reason]}
    (group,) = (resolution := settled(table, [], cells)).suggestions.groups
    assert not can_reverse(resolution, 0, "a")
    with pytest.raises(ValueError, match="Nothing is suggested"):
        made(table, [Step(group, ACCEPT)])
    decisions = made(table, [Step(group, EDIT, 21.0, True), Step(group, KEEP, None, True)])
    assert not [decision for decision in decisions if "reach" in decision]
