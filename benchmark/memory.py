"""Memory over a long sitting: python -m benchmark.memory [ROWS [ANSWERS]]

Review takes 200 answers and Outlier Score 20 thresholds, at 100,000 rows unless told otherwise.
Each runs in a process of its own. The figures are resident MiB, with no collection forced.
"""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import psutil
from AnyQt.QtWidgets import QApplication
from Orange.data import Table

from benchmark.data import print_table
from benchmark.scale import clusters
from orangecontrib.anomaly.answers.records import ANOMALY, NORMAL
from orangecontrib.anomaly.learners import AutoDetectorLearner
from support.canvas import Canvas

THRESHOLDS = 20


def growth(canvas: Canvas, act: Callable[[int], None], times: int) -> dict[str, float]:
    sizes = []
    for turn in range(times + 1):
        if turn:
            act(turn)
        canvas.settle()
        assert not canvas.errors(), canvas.errors()
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    canvas.close()
    return {
        "before": sizes[0],
        "after one": sizes[1],
        "halfway": sizes[times // 2],
        "after all": sizes[-1],
        "most": max(sizes),
        "% added": 100 * (sizes[-1] / sizes[0] - 1),
    }


def answering(rows: int, answers: int) -> dict[str, float]:
    X, anomaly = clusters(rows)
    canvas = Canvas()
    widget = canvas.add("Review")
    widget.set_data(Table.from_numpy(None, X))
    widget.handleNewSignals()
    widget.show()

    def answer(_: int) -> None:
        widget.review.mark(ANOMALY if anomaly[widget.review.row] else NORMAL)

    return growth(canvas, answer, answers)


def cutting(rows: int, thresholds: int) -> dict[str, float]:
    table = Table.from_numpy(None, clusters(rows)[0])
    canvas = Canvas()
    widget = canvas.add("Outlier Score")
    widget.set_data(table)
    widget.set_model(AutoDetectorLearner()(table))
    widget.handleNewSignals()
    widget.show()
    shares = np.random.default_rng(0).uniform(1, 5, thresholds + 1)

    def cut(turn: int) -> None:
        widget.set_options(threshold_from="share", share=float(shares[turn]))

    return growth(canvas, cut, thresholds)


def in_qt(
    sitting: Callable[[int, int], dict[str, float]], rows: int, times: int
) -> dict[str, float]:
    application = QApplication([])
    figures = sitting(rows, times)
    application.closeAllWindows()
    return figures


def main(rows: int = 100_000, answers: int = 200) -> None:
    sittings = {
        f"Review, {answers} answers": (answering, rows, answers),
        f"Outlier Score, {THRESHOLDS} thresholds": (cutting, rows, THRESHOLDS),
    }
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        figures = {name: pool.submit(in_qt, *how).result() for name, how in sittings.items()}
    print_table(figures, mean=False)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    main(*map(int, sys.argv[1:]))
