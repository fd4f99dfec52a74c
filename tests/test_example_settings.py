"""Each example's note says what it changes from the defaults."""

import ast
import base64
import pickle
from html import unescape
from xml.etree import ElementTree

import pytest

from scripts.example_settings import changes
from support.canvas import EXAMPLES


def stored_nodes(root):
    for node, stored in zip(root.iter("node"), root.iter("properties"), strict=True):
        is_literal = stored.get("format") == "literal"
        read = ast.literal_eval if is_literal else lambda text: pickle.loads(base64.b64decode(text))
        yield node.get("name"), node.get("title"), read(stored.text)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_note_follows_from_the_stored_settings(path, qapp):
    root = ElementTree.parse(path).getroot()
    listed = root.findtext("annotations/text").removesuffix("</p>").split("<br>• ")[1:]
    assert list(map(unescape, listed)) == changes(stored_nodes(root))


def test_only_changes_are_named_and_equal_ones_once(qapp):
    nodes = [
        ("Robust OCSVM", "Left", {"lam": 1.0, "kernel": "linear"}),
        ("Robust OCSVM", "Right", {"lam": 0.001, "kernel": "linear"}),
    ]
    assert changes(nodes) == [
        "Left, Right: Kernel = Linear.",
        "Right: Pull to the centre (λ) = 0.001.",
    ]
    assert changes([("Eta OCSVM", "Eta", {"beta": 60.0})]) == ["Nothing."]
