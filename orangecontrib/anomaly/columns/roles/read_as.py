"""What a reader of files notes on a column about how it was read.

The notes are kept in `variable.attributes`, so they travel with the column.
A time of day alone is a TimeVariable with `have_date=0`, on day 0.
"""

from typing import Final

from Orange.data import Variable

READ_AS: Final = "read as"
NUMBER: Final = "number"
MONEY: Final = "money"
CODE: Final = "code"
CATEGORY: Final = "category"
TEXT: Final = "text"
DATE: Final = "date"
TIME_OF_DAY: Final = "time of day"
DATE_AND_TIME: Final = "date and time"
TYPES: Final = (NUMBER, MONEY, CODE, CATEGORY, TEXT, DATE, TIME_OF_DAY, DATE_AND_TIME)

# Present, with the value USER, only where the user chose the type.
READ_AS_BY: Final = "read as by"
USER: Final = "user"


def noted_type(variable: Variable) -> str | None:
    """The type that the column was read as. Edit Domain keeps the note on a column it converts."""
    noted = variable.attributes.get(READ_AS)
    if variable.is_time:
        return noted if noted in (DATE, TIME_OF_DAY, DATE_AND_TIME) else None
    fitting = (NUMBER, MONEY) if variable.is_continuous else (CODE, CATEGORY, TEXT)
    return noted if noted in fitting else None


def chosen_type(variable: Variable) -> str | None:
    """The noted type if the user chose it. No guess may overrule that."""
    return noted_type(variable) if variable.attributes.get(READ_AS_BY) == USER else None


def is_settled(variable: Variable) -> bool:
    """Whether the cells are not to be read again as another type."""
    return noted_type(variable) == CODE or chosen_type(variable) is not None
