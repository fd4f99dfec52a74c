"""Nothing in a workflow is the key to a sealed value."""

import ast
import base64
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

from orangecontrib.anomaly.cleaning.corrections import sealing
from orangecontrib.anomaly.cleaning.corrections.tables import corrections
from orangecontrib.anomaly.columns.digests import digest
from orangecontrib.anomaly.storage.decisions import seal_decisions
from tests.cleaning.test_corrections import SALT, edited, settled
from tests.tables import to_table

STORED = Path(__file__).parents[1] / "stored"


def stored_keys(decisions):
    """The digests in the decisions that are the key to one of their new values."""
    digests = [int(text, 16) for text in re.findall(r"\b[0-9a-f]{16}\b", repr(decisions))]
    olds = np.concatenate([sealing.unpacked(decision["olds"], 8) for decision in decisions])
    assert digests
    return np.intersect1d(sealing.blinded(np.array(digests, np.uint64)), olds).tolist()


def test_an_address_does_not_hold_the_key_to_its_cell():
    table = to_table(pd.DataFrame({"no": [1.0, 2.0], "town": ["Salzbrug", "Linz"]}))
    decisions = [edited(table, 0, "town", "Salzburg"), edited(table, 0, "no", 3.0)]
    assert not stored_keys(decisions)
    assert sealing.unsealed_new(decisions[0], 0, int(digest(SALT, "Salzbrug"), 16)) == "Salzburg"


@pytest.mark.parametrize("folder", ["format-4", "format-5"])
def test_stored_decisions_lose_their_keys_and_keep_their_cells(folder):
    nodes = ElementTree.parse(STORED / folder / "jobs.ows").iter("properties")
    (settings,) = (ast.literal_eval(node.text) for node in nodes if "'decisions'" in node.text)
    seal_decisions(settings)
    decisions = settings["decisions"]
    assert not stored_keys(decisions)
    changes = corrections(settled(Table(str(STORED / folder / "ledger.csv")), decisions))
    assert "Salzburg" in changes["Town"]["new"].tolist()
    seal_decisions(settings)
    assert settings["decisions"] == decisions


def test_two_values_under_one_key_do_not_share_a_key_stream():
    form = ["", " oz."]
    stored = [sealing.sealed_pattern([form, ["", f" ounces {end}"]], SALT) for end in "ab"]
    one, other = (base64.b64decode(pattern["new"].rpartition(":")[2]) for pattern in stored)
    assert one[:8] != other[:8]
    assert sealing.unsealed_pattern(stored[1], form, SALT) == [form, ["", " ounces b"]]
