"""An auditor's tests over groups of payments. Nothing is fitted."""

from .groups import Group
from .result import Audit
from .run import AuditTests

__all__ = ["Audit", "AuditTests", "Group"]
