"""The column that Incident Timeline adds to the data."""

from ..columns.added import ColumnSet

INCIDENT_RANK = "Incident rank"
LOG_COLUMNS = ColumnSet(frozenset({INCIDENT_RANK}), carrier=INCIDENT_RANK)
