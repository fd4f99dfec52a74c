"""The control for a threshold at a share of false alarms."""

from .options import THRESHOLD, Percent

FALSE_ALARMS = {"false-alarms": "A share of false alarms"}


def false_alarms_option() -> Percent:
    return Percent(
        10,
        "False alarms, at most",
        "Flags as many rows as it can while about this share of the flags, or less, are normal.",
        (1, 99),
        group=THRESHOLD,
        when=lambda widget: widget.threshold_from == "false-alarms",
        argument=None,
        refits=False,
    )
