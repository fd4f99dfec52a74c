"""Which marks a panel gives its rows: only those that the step in view is about."""

from dataclasses import dataclass

import numpy as np

from ...learners.surfaces import Surface
from ..plots.frame import BLUE, GREEN, GREY, VERMILION
from .truth import TrueClasses

PURPLE = "#B0479B"
# Stands for the colour of text, which depends on the theme.
INK = "ink"


@dataclass(frozen=True)
class Mark:
    """A symbol with its size and colours, the same in a panel and in the legend."""

    symbol: str
    size: int
    fill: str | None = None
    outline: str | None = None
    width: float = 1


# In the order of drawing, so that later marks lie on top.
MARKS = {
    "Known normal": Mark("o", 4, GREEN),
    "Labelled earlier": Mark("o", 3, GREY),
    "Normal": Mark("o", 4, GREY),
    "Not flagged": Mark("o", 7, BLUE),
    "Unlabeled": Mark("o", 6, outline=GREY),
    "Now labelled normal": Mark("o", 7, BLUE),
    "Answered, not counted": Mark("s", 6, outline=GREY),
    "Flagged": Mark("o", 9, VERMILION),
    "Reliable anomaly": Mark("t1", 11, VERMILION, INK),
    "Now labelled anomaly": Mark("t1", 11, VERMILION, INK),
    "False alarm": Mark("o", 8, BLUE, INK),
    "Anomaly found": Mark("t1", 9, VERMILION),
    "Anomaly missed": Mark("t", 12, PURPLE, INK),
    "Discarded": Mark("x", 11, INK),
    "Support vector": Mark("o", 15, outline=INK, width=2),
    "Asked about": Mark("s", 12, outline=INK, width=1.4),
    "Centre": Mark("star", 20, PURPLE, INK),
}


def marked_rows(surface: Surface, truth: TrueClasses | None = None) -> dict[str, np.ndarray]:
    """For each mark that is in use, the mask of its rows."""
    if truth is not None:
        rows = _against_truth(surface, truth)
    elif "Just labelled" in surface.roles:
        rows = _labelling(surface)
    else:
        rows = _flags(surface)
    return {name: rows[name] for name in MARKS if name in rows and rows[name].any()}


def _flags(surface: Surface) -> dict[str, np.ndarray]:
    roles, flagged = surface.roles, surface.flagged
    plain = ~roles.get("Reliable anomaly", np.zeros_like(flagged))
    return {name: rows for name, rows in roles.items() if name != "Unlabeled"} | {
        "Known normal": surface.known & ~flagged,
        "Not flagged": plain & ~surface.known & ~flagged,
        "Flagged": plain & flagged,
    }


def _labelling(surface: Surface) -> dict[str, np.ndarray]:
    roles = surface.roles
    new, anomaly, unlabeled = roles["Just labelled"], roles["Reliable anomaly"], roles["Unlabeled"]
    earlier = ~new & ~unlabeled
    return {
        "Labelled earlier" if (earlier & ~surface.known).any() else "Known normal": earlier,
        "Unlabeled": unlabeled,
        "Now labelled normal": new & ~anomaly,
        "Now labelled anomaly": new & anomaly,
        "Asked about": roles["Asked about"],
    }


def _against_truth(surface: Surface, truth: TrueClasses) -> dict[str, np.ndarray]:
    flagged = surface.flagged
    return {
        "Known normal": truth.known,
        "Normal": truth.normal & ~flagged,
        "Answered, not counted": truth.answered,
        "False alarm": truth.normal & flagged,
        "Anomaly found": truth.anomaly & flagged,
        "Anomaly missed": truth.anomaly & ~flagged,
        "Unlabeled": ~(truth.known | truth.answered | truth.normal | truth.anomaly),
    }
