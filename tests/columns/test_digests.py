"""Stored workflows depend on these keys, whatever the version of pandas."""

import struct
from hashlib import blake2b

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, StringVariable

from orangecontrib.anomaly.columns.digests import cell_keys, row_keys

SALT = "salt"


def split_mix(key):
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        key = (key ^ key >> shift) * factor % 2**64
    return key ^ key >> 31


def text_key(text):
    return int.from_bytes(blake2b(text.encode(), key=SALT.encode(), digest_size=8).digest())


@given(st.integers(-(10**12), 10**12), st.text("abcxyz", min_size=1))
def test_keys_are_blake2b_and_split_mix(number, text):
    (bits,) = struct.unpack("<Q", struct.pack("<d", number))
    wanted = {"n": split_mix(bits ^ text_key("number")), "t": text_key(text)}
    keys = {
        "t": cell_keys(SALT, StringVariable("t"), np.array([text], object)),
        "n": cell_keys(SALT, ContinuousVariable("n"), np.array([number], float)),
    }
    assert {name: int(key[0]) for name, key in keys.items()} == wanted
    row = sum(split_mix(key ^ text_key(name)) for name, key in wanted.items()) % 2**64
    assert row_keys(SALT, keys.items(), 1).tolist() == [row]


def test_a_cells_key_does_not_depend_on_its_columns_type():
    columns = {
        ContinuousVariable("a"): np.array([12.5, np.nan, 7]),
        StringVariable("b"): np.array(["12.5", "", "7"], object),
        DiscreteVariable("c", ["7", "12.5"]): np.array([1, np.nan, 0]),
    }
    (keys,) = {tuple(cell_keys(SALT, *column).tolist()) for column in columns.items()}
    assert len(set(keys)) == 3
