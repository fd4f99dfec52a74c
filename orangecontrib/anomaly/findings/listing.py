"""Why the listed rows are not just the flagged ones, in the same words on screen and on paper."""

import numpy as np

from ..answers.records import FOLLOW_UP
from ..columns.formatting.wording import rows_text
from .ranking import Ranking
from .verdicts import is_dismissed, is_open


def listing_lines(ranking: Ranking, threshold: float, listed: np.ndarray) -> list[str]:
    lines = []
    is_above, is_scored = ranking.scores > threshold, ranking.follows_threshold
    if not is_scored.all():
        names = " or ".join(source.name for source in ranking.carried)
        others, dismissed = is_scored[listed].sum(), is_dismissed(ranking.answers[~is_scored])
        lines.append(
            f"Listed: {rows_text(len(listed))}, {len(listed) - others:,} from findings of "
            f"{names} and {others:,} others. The findings have {rows_text(len(dismissed))}, "
            f"of which {is_above[~is_scored].sum():,} are flagged"
            + (f" and {dismissed.sum():,} dismissed." if dismissed.any() else ".")
        )
    answers = ranking.answers[listed[(is_scored & ~is_above)[listed]]]
    below = {"nobody has judged them": is_open(answers)}
    below["they are to be followed up"] = answers == FOLLOW_UP
    lead = "Rows below the threshold that stay listed, since"
    return lines + [f"{lead} {why}: {own.sum():,}." for why, own in below.items() if own.any()]
