"""Write an Orange workflow from a short description.

Saving from the canvas would store the File widget's column types, which brings up Orange's
security prompt on opening.
"""

import base64
import pickle
from dataclasses import dataclass, field
from html import escape
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from orangewidget.settings import Context
from orangewidget.utils.filedialogs import RecentPath

OURS = "orangecontrib.anomaly.widgets"
KINDS = {
    "File": "Orange.widgets.data.owfile.OWFile",
    "Paint Data": "Orange.widgets.data.owpaintdata.OWPaintData",
    "Select Rows": "Orange.widgets.data.owselectrows.OWSelectRows",
    "Data Table": "Orange.widgets.data.owtable.OWTable",
    "Scatter Plot": "Orange.widgets.visualize.owscatterplot.OWScatterPlot",
    "Random Forest": "Orange.widgets.model.owrandomforest.OWRandomForest",
    "Save Data": "Orange.widgets.data.owsave.OWSave",
    "Save Model": "Orange.widgets.model.owsavemodel.OWSaveModel",
    "Predictions": "Orange.widgets.evaluate.owpredictions.OWPredictions",
    "Test and Score": "Orange.widgets.evaluate.owtestandscore.OWTestAndScore",
    "ROC Analysis": "Orange.widgets.evaluate.owrocanalysis.OWROCAnalysis",
    "Import Spreadsheet": f"{OURS}.owimportspreadsheet.OWImportSpreadsheet",
    "Anomaly Detector": f"{OURS}.owanomalydetector.OWAnomalyDetector",
    "Unexpected Values": f"{OURS}.owunexpectedvalues.OWUnexpectedValues",
    "Outlier Score": f"{OURS}.owoutlierscore.OWOutlierScore",
    "Review": f"{OURS}.owreview.OWReview",
    "Audit Tests": f"{OURS}.owaudittests.OWAuditTests",
    "Incident Timeline": f"{OURS}.owincidenttimeline.OWIncidentTimeline",
    "Robust OCSVM": f"{OURS}.owrobustocsvm.OWRobustOCSVM",
    "Eta OCSVM": f"{OURS}.owetaocsvm.OWEtaOCSVM",
    "Class-Prior Estimation": f"{OURS}.owclassprior.OWClassPrior",
    "PU Pretraining": f"{OURS}.owpupretraining.OWPUPretraining",
    "Self-Learning / Boosted PU": f"{OURS}.owselflearning.OWSelfLearning",
    "PU Baselines": f"{OURS}.owpubaselines.OWPUBaselines",
    "Boundary Plot": f"{OURS}.owboundaryplot.OWBoundaryPlot",
}
CATEGORICAL, NUMERIC = 1, 2
COLUMN_WIDTH, ROW_HEIGHT, NOTE_WIDTH = 160, 105, 290


def widget_class(kind: str) -> Any:
    module, _, name = KINDS[kind].rpartition(".")
    return getattr(import_module(module), name)


@dataclass
class Sketch:
    title: str
    question: str
    attempt: str
    expectation: str
    # What it changes from the defaults.
    changes: list[str] = field(default_factory=list)
    nodes: list[tuple[str, str, tuple[float, float], dict[str, Any]]] = field(default_factory=list)
    links: list[tuple[int, str, int, str]] = field(default_factory=list)

    def add(self, kind: str, column: float, row: float, title: str = "", **settings: Any) -> int:
        version = {"__version__": widget_class(kind).settings_version}
        if "context" in settings:
            values = settings.pop("context") | version
            settings["context_settings"] = [Context(attributes={}, metas={}, values=values)]
        self.nodes.append((kind, title or kind, (column, row), settings | version))
        return len(self.nodes) - 1

    def file(self, path: str, row: float = 0, title: str = "") -> int:
        return self.add("File", 0, row, title, recent_paths=[RecentPath("", "basedir", path)])

    def spreadsheet(self, path: str, row: float = 0, title: str = "") -> int:
        return self.add("Import Spreadsheet", 0, row, title, path=path)

    def scatter_plot(self, column: float, row: float, x: str, y: str) -> int:
        shown = {"attr_x": x, "attr_y": y, "attr_color": "Outlier score"}
        context = {setting: (name, 100 + NUMERIC) for setting, name in shown.items()}
        return self.add("Scatter Plot", column, row, context=context)

    def data_table(self, column: float, row: float) -> int:
        return self.add("Data Table", column, row, show_attribute_labels=False)

    def select_rows(self, column: float, row: float, name: str, value: str) -> int:
        context = {"conditions": [(name, CATEGORICAL, 0, [value])]}
        return self.add("Select Rows", column, row, context=context)

    def link(self, source: int, sink: int, output: str = "Data", into: str = "") -> None:
        self.links.append((source, output, sink, into or output))

    def chain(self, *nodes: int) -> None:
        for source, sink in pairwise(nodes):
            selects = self.nodes[source][0] == "Select Rows"
            self.link(source, sink, "Matching Data" if selects else "Data", "Data")

    def write(self, path: Path) -> None:
        root = ElementTree.Element(
            "scheme", version="2.0", title=self.title, description=self.question
        )
        nodes, links, notes, properties = (
            ElementTree.SubElement(root, tag)
            for tag in ("nodes", "links", "annotations", "node_properties")
        )
        for number, (kind, title, (column, row), settings) in enumerate(self.nodes):
            project = "Orange3-Anomaly" if KINDS[kind].startswith(OURS) else "Orange3"
            place = NOTE_WIDTH + 80.0 + COLUMN_WIDTH * column, 60.0 + ROW_HEIGHT * row
            _element(nodes, "node", id=number, name=kind, qualified_name=KINDS[kind],
                     project_name=project, version="", title=title, position=place)  # fmt: skip
            text, encoding = repr(settings), "literal"
            if "recent_paths" in settings or "context_settings" in settings:
                text, encoding = base64.encodebytes(pickle.dumps(settings, 4)).decode(), "pickle"
            _element(properties, "properties", node_id=number, format=encoding).text = text
        for number, (source, output, sink, into) in enumerate(self.links):
            _element(links, "link", id=number, source_node_id=source, sink_node_id=sink,
                     source_channel=output, sink_channel=into, enabled="true")  # fmt: skip
        note = _element(notes, "text", id=0, type="text/html", rect=(10.0, 10.0, NOTE_WIDTH, 680.0))
        note.set("font-size", "13")
        note.text = (
            f"<p><b>{self.question}</b></p><p><b>Try.</b> {self.attempt}</p>"
            f"<p><b>What should happen.</b> {self.expectation}</p>"
        )
        if self.changes:
            lines = "".join(f"<br>• {escape(line, False)}" for line in self.changes)
            note.text += f"<p><b>Changed from the defaults</b>{lines}</p>"
        ElementTree.indent(root)
        ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def _element(parent: ElementTree.Element, tag: str, **values: Any) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {key: str(value) for key, value in values.items()})
