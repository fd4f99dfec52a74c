"""Rows as a predictor sees them, each in a bucket that its own values decide.

A row is always judged by fits that left its bucket out. So it never predicts itself, copies
stay together, and it scores the same as a training row and as a new one.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..filling import Filling

BUCKETS = 8
# In SD: a wild value is a poor guide to the others.
INPUT_CLIP = 8.0


def buckets_of(cells: np.ndarray) -> np.ndarray:
    words = np.nan_to_num(cells.clip(-1e30, 1e30) + 0.0, nan=0.123).astype(np.float32)
    mixed = np.zeros(len(cells), np.uint64)
    for word in words.view(np.uint32).T:
        mixed = (mixed ^ (mixed >> np.uint64(29)) ^ word) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(61)).astype(int)


@dataclass(frozen=True)
class Rows:
    """A table's cells, the same cells as a predictor's inputs, and each row's bucket."""

    cells: np.ndarray
    # The cells with blank numbers filled in, and blank categories given a code of their own.
    inputs: np.ndarray
    buckets: np.ndarray

    @classmethod
    def of(
        cls, cells: np.ndarray, sizes: np.ndarray, filling: Filling | None, buckets: np.ndarray
    ) -> Self:
        """`sizes` has each column's number of categories, or 0. A new category has that code."""
        blank, is_number = np.isnan(cells), sizes == 0
        inputs = np.where(is_number, cells.clip(-INPUT_CLIP, INPUT_CLIP), cells)
        inputs = np.where(blank, np.where(is_number, 0, sizes + 1), inputs)
        if filling is not None and blank[:, is_number].any():
            numbers = inputs[:, is_number]
            filling.fill(numbers, blank[:, is_number])
            inputs[:, is_number] = numbers
        return cls(cells, inputs, buckets)

    def __len__(self) -> int:
        return len(self.buckets)

    def __getitem__(self, rows: np.ndarray | slice) -> "Rows":
        return Rows(self.cells[rows], self.inputs[rows], self.buckets[rows])

    def codes(self, column: int) -> np.ndarray:
        return self.inputs[:, column].astype(int)


def outside_sums(
    codes: np.ndarray, size: int, buckets: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """For each bucket and code, the sum of the values of that code's rows in the other buckets."""
    sums = np.bincount(buckets * size + codes, values, BUCKETS * size).reshape(BUCKETS, size)
    return sums.sum(axis=0) - sums
