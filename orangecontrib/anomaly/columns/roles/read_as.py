"""What a reader of files notes on a column about how it was read.

The notes are kept in `variable.attributes`, so they travel with the column.
A time of day alone is a TimeVariable with `have_date=0`, on day 0.
"""

from typing import Final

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
