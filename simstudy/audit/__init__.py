"""Whether a table, its folds or a whole analysis leaks."""

from simstudy.audit.findings import Audit, audit_table
from simstudy.audit.lineage import find_derived
from simstudy.audit.permutation import NullCheck, null_check
from simstudy.audit.repairs import Repair, repair

__all__ = ["Audit", "NullCheck", "Repair", "audit_table", "find_derived", "null_check", "repair"]
