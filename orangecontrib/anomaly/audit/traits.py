"""What makes one month's finding like another's. Answers store digests of these texts."""

import json
from collections.abc import Mapping, Sequence

from ..answers.precedents import Traits
from ..columns.parsing.canonical import canonical
from .fields import AMOUNT, PARTY, PAYER


def finding_traits(test: str, cells: Mapping[str, Sequence[str]]) -> Traits:
    """`cells` has the texts of the finding's rows, by field."""
    values = {field: sorted(set(map(canonical, texts))) for field, texts in cells.items()}
    parties, payers = (values.get(field, [""]) for field in (PARTY, PAYER))
    has_payer = len(payers) == 1 and payers != [""]
    # A payer's habit spreads over parties, which are others next month.
    if has_payer and (len(parties) > 1 or parties == [""]):
        choices = [[PAYER]]
    elif parties == [""]:
        return {}
    else:
        closest = [PARTY, *[PAYER] * has_payer]
        choices = [[*closest, AMOUNT]] * (AMOUNT in values) + [closest, [PARTY]]
    return {
        f"{', '.join(['test', *fields[:-1]])} and {fields[-1]}": json.dumps(
            [test.lower(), {field: values[field] for field in fields}]
        )
        for fields in choices
    }
