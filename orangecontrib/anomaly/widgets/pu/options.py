"""The controls and lines that Class-Prior Estimation shares with the other PU widgets."""

from collections.abc import Mapping
from typing import Any

from ...columns.formatting.wording import percent
from ...columns.roles.labels import KnownNormal, RevealedShare, Source, guess_known_normal
from ...learners.pu_chain import Chain
from ...training.table import Training
from ..base.labels import Labels
from ..base.options import EXPERT, KNOWN, Choice, Percent

PRIOR_METHODS = {
    "auto": "Automatic",
    "best-bin": "Best bin",
    "penalised-l1": "Penalised L1 (the paper's)",
}
BASES = {"gaussian": "Gaussian (curved boundary)", "raw": "Raw (straight boundary)"}
LOSSES = {"squared": "Squared", "double-hinge": "Double hinge"}


def manual_prior_option(**options: Any) -> Percent:
    return Percent(
        95.0,
        "Normal share (π)",
        "The share of the unlabeled rows that you know to be normal.",
        (0.1, 100),
        decimals=2,
        argument="prior",
        **options,
    )


def label_options() -> tuple[Labels, Percent]:
    """For a widget's `known` and `revealed`. They apply while its `chain` brings no labels."""
    known = Labels(
        None,
        "",
        "The column that marks rows known to be normal; tick the values that mean normal. All "
        "other rows, blanks too, are unlabeled.",
        KnownNormal,
        lambda widget: widget.guessed(guess_known_normal),
        "Reveal from the class",
        group=KNOWN,
        when=lambda widget: widget.chain.source is None,
        argument=None,
    )
    revealed = Percent(
        50,
        "Share revealed",
        "For experiments: this share of the class's normal rows is known, and every other label "
        "is hidden.",
        (1, 100),
        group=KNOWN,
        when=lambda widget: widget.chain.source is None and not widget.form.value("known"),
        argument=None,
    )
    return known, revealed


def label_source(widget: Any) -> Source:
    revealed = RevealedShare(widget.revealed / 100, widget.normal_value or None)
    return widget.chain.source or widget.form.value("known") or revealed


def label_notes(chain: Chain) -> dict[str, str]:
    if chain.source is None:
        return {}
    return {KNOWN: "From the second input." if chain.from_input else "From upstream."}


def upstream_lines(chain: Chain, settings: Mapping[str, Any]) -> list[str]:
    taken = [_setting_text(name, value) for name, value in settings.items()]
    if chain.source is not None and not chain.from_input:
        taken.insert(0, "the known-normal rows")
    return [f"Taken from upstream: {'; '.join(taken)}."] if taken else []


def _setting_text(name: str, value: Any) -> str:
    if name == "prior" and isinstance(value, str):
        return f"the prior's method ({PRIOR_METHODS.get(value, value).split(' (')[0]})"
    if name in ("prior", "reliable_share"):
        return f"the {'normal' if name == 'prior' else 'reliable'} share ({percent(value)})"
    return f"the {name} ({(BASES | LOSSES).get(value, value).split(' (')[0]})"


def labels_line(training: Training, source: Source) -> str:
    known = int(training.X_known.sum())
    unlabeled = len(training.X_known) - known
    which = source.in_table(training.table) if isinstance(source, RevealedShare) else source
    return f"Known normal: {known:,} ({which}). Unlabeled: {unlabeled:,}."


def pretraining_options(group: str, when: Any) -> tuple[Choice, Percent, Choice, Choice, Percent]:
    """The settings of the convex model and of the prior behind it."""
    return (
        Choice(
            "auto",
            "Normal share of the unlabeled rows (π)",
            "How to estimate it. Class-Prior Estimation upstream shows the estimate's evidence.",
            PRIOR_METHODS | {"manual": "Set by hand"},
            group=EXPERT,
            argument="prior",
        ),
        manual_prior_option(group=EXPERT, when=lambda widget: widget.prior_from == "manual"),
        Choice(
            "gaussian",
            "Bases",
            "Raw columns give a straight boundary, as in the paper. Gaussian bases can surround "
            "the normal rows.",
            BASES,
            group=group,
            when=when,
        ),
        Choice(
            "squared",
            "Loss",
            "The squared loss is solved at once. The double hinge is slower.",
            LOSSES,
            group=EXPERT,
            when=when,
        ),
        Percent(
            70,
            "Share taken as reliable (s)",
            "This share of the expected anomalies, the surest first, counts as reliable.",
            slider=True,
            group=group,
        ),
    )
