"""What a widget upstream has settled about a table's dates.

It is checked against the cells each time, so it does not outlive a change of the column.
"""

from Orange.data import Table, Variable

from .. import added
from ..lookup import find
from ..parsing.date_spellings import ORDERS
from ..parsing.dates import Dates


def carried_order(table: Table, dates: Dates) -> str | None:
    """The order of day and month from upstream, unless another now reads more of the dates."""
    order = added.carried(table, added.ORDERS_ATTRIBUTE).get(dates.name)
    if order not in ORDERS or not (likeliest := dates.likeliest_order()):
        return None
    return order if dates.unreadable(order).sum() <= dates.unreadable(likeliest).sum() else None


def carried_date(table: Table) -> Variable | None:
    """The column that the user chose upstream as the date of the rows, if it is still there."""
    name = added.carried(table, added.DATE_ATTRIBUTE).get("name")
    return find(table.domain, name) if name else None
