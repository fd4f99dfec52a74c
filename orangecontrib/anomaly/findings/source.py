"""The interface through which every finding comes, whether a model or a test made it."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from Orange.data import Table, Variable

from ..model.reasons import Reason
from .kinds import Kind

if TYPE_CHECKING:
    from .flagged import Findings
    from .sheets import Sheet


class FindingSource(ABC):
    """The findings of one model or one set of tests in one table.

    A `Ranking` has a list of sources, and asks the first that covers a row about that row. Rows
    are indices into the table. The defaults suit findings of one row each.
    """

    # What the user calls it, and what the list's Outlier column says of a row that it lists
    # below the threshold.
    name: ClassVar[str] = ""
    flag_text: ClassVar[str] = "No"
    # If not, it lists its rows whatever their scores, ahead of those that the threshold flags.
    follows_threshold: ClassVar[bool] = True

    # Rows

    @property
    @abstractmethod
    def covers(self) -> np.ndarray:
        """A mask of the rows that it can speak for."""

    @abstractmethod
    def listed(self, flagged: np.ndarray) -> np.ndarray:
        """The rows to look at, the first in rank first, when the threshold flags these."""

    @abstractmethod
    def ranks(self, scores: np.ndarray) -> np.ndarray:
        """Each row's rank from 1, or NaN. Rows that an earlier source ranked have no score."""

    # Reasons

    @property
    @abstractmethod
    def has_reasons(self) -> bool:
        """Whether it can say why, and so group its rows into kinds."""

    @abstractmethod
    def sentence(self, row: int) -> str | None:
        """Why the row was found. It is quick, and None until `Ranking.explained` has the row."""

    def odd_cells(self, row: int) -> list[Reason]:
        """The reasons about single cells that the row's sentence names."""
        return []

    # Kinds

    @abstractmethod
    def kinds(self, rows: np.ndarray) -> list[Kind]:
        """These rows, which come highest first, grouped by what is wrong with them."""

    @abstractmethod
    def rows_grouped_with(self, row: int, threshold: float) -> np.ndarray:
        """The rows among which the kind of this one is sought."""

    # Money at stake

    @abstractmethod
    def money_at_stake(self, rows: np.ndarray) -> np.ndarray:
        """For each of the rows; NaN where it is unknown."""

    @abstractmethod
    def is_overpaid(self, rows: np.ndarray) -> np.ndarray:
        """A mask of those among `rows` that "High values only" keeps."""

    @abstractmethod
    def money_line(self, findings: "Findings", rows: np.ndarray) -> str | None:
        """A sentence with the money at stake in `rows`, which are its share of `findings.rows`."""

    # Related rows

    def related(self, row: int) -> np.ndarray:
        """The rows to show side by side, with this one; none if it is judged by itself."""
        return np.empty(0, int)

    def answered_with(self, row: int) -> np.ndarray:
        """The rows of the row's finding that one answer settles; none if it is judged by itself."""
        return np.empty(0, int)

    def key_columns(self) -> list[str]:
        """The columns that lead where related rows are shown."""
        return []

    # What it adds to messages and to the workbook

    def cautions(self) -> list[str]:
        return []

    def not_checked(self) -> str:
        """A sentence for the workbook's warnings, or nothing."""
        return ""

    def account(self) -> dict[str, str]:
        """Paragraphs under their headings, which open the workbook's summary."""
        return {}

    def date_columns(self) -> dict[str, str | None]:
        """The columns that it read as dates, each with the order of day and month, if chosen."""
        return {}

    def review_line(self) -> str | None:
        """A sentence with what the review's answers mean for its money."""
        return None

    def sheets(self) -> list["Sheet"]:
        return []


class CarriedFindings(FindingSource):
    """Findings that an earlier widget wrote into columns of the table. `registry` lists them."""

    follows_threshold = False
    # The role of its own column of scores, in which a row in no finding scores 0, and a sentence
    # on what those scores mean.
    score_role: ClassVar[str]
    score_meaning: ClassVar[str]

    @classmethod
    @abstractmethod
    def read(cls, table: Table, is_ranked_by_own_score: bool = False) -> Self | None:
        """None if the table does not carry such findings."""

    @classmethod
    @abstractmethod
    def amount_variable(cls, table: Table) -> Variable | None:
        """The column that its money comes from. It must be quick enough for the GUI thread."""

    @property
    @abstractmethod
    def numbers(self) -> np.ndarray:
        """The number of each row's finding, or NaN."""

    @property
    @abstractmethod
    def rows(self) -> np.ndarray:
        """All rows that it covers, answered or not, the first in rank first."""
