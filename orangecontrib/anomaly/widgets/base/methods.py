"""For widgets that hold several methods."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .options import Choice


class Method(NamedTuple):
    """One entry in a widget's choice of methods."""

    name: str
    learner: Callable[..., Any]
    # When to use it.
    hint: str


def method_option(methods: Mapping[str, Method]) -> Choice:
    """The option that picks a method. The first is the default."""
    names = {key: method.name for key, method in methods.items()}
    tip = "The line below says when to use the method."
    return Choice(next(iter(methods)), "", tip, names, argument=None)


def for_methods(*keys: str) -> Callable[[Any], bool]:
    """A `when` for an option that applies only to these methods."""
    return lambda widget: widget.method in keys
