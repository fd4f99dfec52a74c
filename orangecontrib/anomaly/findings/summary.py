"""The first sheet of the workbook: what was checked, found and reviewed, and any warnings."""

import numpy as np

from ..answers.records import ANOMALY, NORMAL, SKIP
from ..columns.formatting.wording import rows_text
from .book import SIGNATURES
from .flagged import Findings


def summary_of(findings: Findings) -> dict[str, str]:
    """Paragraphs under their headings."""
    ranking, sources = findings.ranking, findings.ranking.sources
    summary = {heading: text for source in sources for heading, text in source.account().items()}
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
