"""Background tasks that leave nothing behind."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from Orange.widgets.utils.concurrent import ConcurrentMixin, TaskState


class TaskMixin(ConcurrentMixin):
    """Replaces Orange's mixin, which keeps every task's result as long as the widget lives.

    Deleting the task is not enough: Orange ties its future into a cycle, which only a rare full
    collection frees. So the future holds a box, which is emptied when the task has ended.
    """

    def start(self, task: Callable[..., Any], *arguments: Any) -> None:
        super().start(_boxed, task, *arguments)

    def _connect_signals(self, state: TaskState) -> None:
        super()._connect_signals(state)
        # These come after `on_done`, and stay connected if the task is cancelled or superseded.
        state.watcher.resultReady.connect(lambda box: box.clear())
        state.watcher.done.connect(state.deleteLater)

    def _on_task_done(self, future: Future[list[Any]]) -> None:
        (ending,) = future.result()
        # The task is gone by `on_done`, but a widget stays busy until its outputs are in place.
        ConcurrentMixin.cancel(self)
        if isinstance(ending, Exception):
            self.on_exception(ending)
        else:
            self.on_done(ending)
        if self.task is None:
            self.cancel()


def _boxed(task: Callable[..., Any], *arguments: Any) -> list[Any]:
    try:
        return [task(*arguments)]
    except Exception as error:
        # It weighs as much as a result: its traceback holds the task's arrays.
        return [error]
