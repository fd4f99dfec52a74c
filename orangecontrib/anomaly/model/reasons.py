"""Why a row is unusual, in words."""

from dataclasses import dataclass

# A second column is named if it has this much of the first one's weight.
RUNNER_UP = 0.5
NO_COLUMN = "No single column stands out"


@dataclass(frozen=True)
class Reason:
    column: str
    # The column's share of what sets the row apart.
    weight: float
    # Such as "High" or "New"; None for a value that is ordinary by itself.
    word: str | None
    # For example "1.4 (typical 0.7 to 0.9)".
    comparison: str
    joint: str = ": "
    # What its context makes one expect, if the comparison is with that.
    expected: str = ""
    # What rows of one kind may also share, such as " = A" or " for Vendor = Courier".
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.word or ''} {self.column}{self.joint}{self.comparison}".lstrip()


def sentence(reasons: list[Reason]) -> str:
    """The reasons in a line. It starts with a fixed word, so no spreadsheet sees a formula."""
    if not reasons:
        return NO_COLUMN
    first, *others = reasons[:2]
    if first.word is None:
        parts = [f"{reason.column} = {reason.comparison}" for reason in reasons[:2]]
        return f"Unusual {'combination' if others else 'value'}: {' with '.join(parts)}"
    named = [first, *(r for r in others if r.word and r.weight >= RUNNER_UP * first.weight)]
    return (". " if ";" in first.comparison else "; ").join(map(str, named))
