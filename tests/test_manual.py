import re
from importlib.metadata import distribution
from pathlib import Path

import pytest
from AnyQt.QtCore import QUrl
from orangecanvas.help.manager import get_help_provider_for_distribution

from orangecontrib import anomaly
from orangecontrib.anomaly.storage import FORMAT
from orangecontrib.anomaly.storage.workflows import SETTINGS_VERSION
from support.canvas import registry
from support.ows import KINDS
from tests.test_architecture import LAYERS
from tests.widgets.kinds import CATEGORY

DOC = Path(__file__).parents[1] / "doc"


@pytest.mark.parametrize("kind", CATEGORY)
def test_f1_finds_an_installed_page_with_a_picture(kind, qtbot):
    provider = get_help_provider_for_distribution(distribution("Orange3-Anomaly"))
    qtbot.waitUntil(lambda: bool(provider.items))
    url = QUrl(provider.search(registry().widget(KINDS[kind.name])))
    page = Path(url.toLocalFile())
    html = page.read_text(encoding="utf-8")
    assert f"<h1>{kind.name}<" in html
    (picture,) = re.findall(r'<img alt="[^"]*" src="([^"]*)"', html)
    assert (page.parent / picture).is_file()
    assert not re.search(r'(src|stylesheet"[^>]* href)="http', html)


@pytest.mark.parametrize("kind", CATEGORY)
def test_a_widgets_page_names_its_inputs_and_outputs(kind):
    pages = [path.read_text(encoding="utf-8") for path in DOC.glob("widgets/*.md")]
    (page,) = (text for text in pages if text.startswith(f"# {kind.name}\n"))
    signals = [*kind.get_signals("inputs"), *kind.get_signals("outputs")]
    headings = ["Input", "Output"] if kind.get_signals("inputs") else ["Output"]
    rows = re.findall(r"^\| ([^|]+) \|", page.split("## Controls")[0], re.MULTILINE)
    assert sorted(rows) == sorted([*headings, *(signal.name for signal in signals)])


def test_the_scripting_examples_run(capsys):
    blocks = re.findall(
        r"```python\n(.*?)```", (DOC / "scripting.md").read_text("utf-8"), re.DOTALL
    )
    exec("\n".join(blocks), {})
    printed = capsys.readouterr().out
    assert float(printed.split()[0]) == pytest.approx(1 - 25 / 300, abs=0.03)


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])
def test_links_from_outside_the_manual_lead_to_files(name):
    targets = re.findall(r"\]\((?!http)([^)#]+)", (DOC.parent / name).read_text("utf-8"))
    # The package lies elsewhere when the tests run on an installed wheel.
    roots = DOC.parent, Path(anomaly.__file__).parents[2]
    assert targets and [t for t in targets if not any((root / t).exists() for root in roots)] == []


def test_the_architecture_lists_the_packages_in_the_enforced_order():
    table = (DOC / "specialists/architecture.md").read_text("utf-8").split("\n## ")[0]
    cells = re.findall(r"^\| (`[^|]+) \|", table, re.MULTILINE)
    assert [re.findall(r"\w+", cell) for cell in cells] == LAYERS


def test_saving_names_the_formats_that_are_written():
    text = (DOC / "saving.md").read_text("utf-8")
    assert f"settings at version {SETTINGS_VERSION}, and models at format {FORMAT}." in text
