from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.anomaly.answers.undo import UndoStack

LISTS = st.lists(st.sampled_from([{"n": n} for n in range(4)]), max_size=4)


@given(st.lists(st.one_of(LISTS, st.sampled_from(["undo", "redo"]))))
def test_it_agrees_with_keeping_every_version(actions):
    stack, items, versions, at = UndoStack(), [], [[]], 0
    for action in actions:
        if isinstance(action, list):
            stack.record(items, action)
            items, versions, at = action, [*versions[: at + 1], action], at + 1
        elif action == "undo" and stack.can_undo:
            items, at = stack.undo(items, ()), at - 1
        elif action == "redo" and stack.can_redo:
            items, at = stack.redo(items), at + 1
        assert items == versions[at]
        assert (stack.can_undo, stack.can_redo) == (at > 0, at < len(versions) - 1)


def test_past_its_steps_it_removes_the_latest_items_and_not_their_equals():
    stack, items = UndoStack(), [{"n": 1}, {"n": 1}, {"n": 2}]
    undone = stack.undo(items, [items[1]])
    assert undone == [{"n": 1}, {"n": 2}] and undone[0] is items[0]
    assert stack.redo(undone) == items
