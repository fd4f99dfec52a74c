"""An auditor's tests over groups of payments. Nothing is fitted."""

from .groups import Group
from .run import Audit, AuditTests

__all__ = ["Audit", "AuditTests", "Group"]
