"""The first sheet of the workbook: what was checked, found and reviewed, and any warnings."""

import numpy as np
from Orange.data import Table

from ..answers.records import ANOMALY, NORMAL, SKIP
from ..columns.formatting.wording import rows_text
from ..files.source import Source
from .book import SIGNATURES
from .flagged import Findings


def summary_of(findings: Findings) -> dict[str, str]:
    """Paragraphs under their headings."""
    ranking, sources = findings.ranking, findings.ranking.sources
    summary = source_account(ranking.table)
    summary |= {heading: text for source in sources for heading, text in source.account().items()}
    if "Population" not in summary and findings.amount:
        rows = np.flatnonzero(~np.isnan(ranking.scores))
        summary["Population"] = (
            f"{rows_text(len(rows))} with a score, whose total {findings.amount[0]} is "
            f"{findings.total_text(rows)}."
        )
    if findings.is_ranked:
        summary |= findings.account()
        summary.pop("Warnings", None)
    summary["Review"] = _review(findings)
    cautions = [caution for source in sources for caution in source.cautions()]
    warnings = " ".join([*dict.fromkeys([*cautions, *findings.cautions]), *ranking.notes])
    if unchecked := " ".join(filter(None, (source.not_checked() for source in sources))):
        warnings = f"{warnings or 'None about what was checked.'} {unchecked}"
    summary["Warnings"] = warnings or "None."
    return summary | SIGNATURES


def source_account(table: Table) -> dict[str, str]:
    """The file that the table was read from, and its checksum at the time."""
    if (source := Source.of(table)) is None:
        return {
            "Source file": "Unknown, since only Import Spreadsheet records the file and its "
            "checksum, and these rows came another way."
        }
    sheet, records = source.settings["sheet"], source.records(table.ids)
    lines = [source.path + (f", sheet '{sheet}'." if sheet else "")]
    if (own := len(np.unique(records[records >= 0]))) < source.rows.count:
        lines.append(f"The table has {own:,} of its {rows_text(source.rows.count)}.")
    if others := int((records < 0).sum()):
        lines.append(f"The source is unknown for {rows_text(others)} from elsewhere.")
    if not source.is_unchanged():
        lines.append("The file has changed or moved since. The checksum is that of what was read.")
    return {"Source file": "\n".join(lines), "Checksum (SHA-256)": source.sha256}


def _review(findings: Findings) -> str:
    codes = findings.ranking.answers
    if np.isnan(codes).all():
        return "No row has an answer. To include a review, put Review before Outlier Score."
    anomalous, normal, skipped = (np.flatnonzero(codes == code) for code in (ANOMALY, NORMAL, SKIP))
    sentences = [
        f"Rows answered: {len(anomalous):,} anomalous, {len(normal):,} normal and "
        f"{len(skipped):,} skipped.",
        f"Flagged rows without an answer: {np.isnan(codes[findings.rows]).sum():,}.",
    ]
    money = list(filter(None, (source.review_line() for source in findings.ranking.sources)))
    if not money and findings.amount:
        total = findings.total_text(anomalous)
        money = [f"The anomalous rows' total {findings.amount[0]} is {total}."]
    return " ".join([*sentences, *money])
