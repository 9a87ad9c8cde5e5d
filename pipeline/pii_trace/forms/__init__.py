"""Find the other forms that a marked value takes."""

from pii_trace.forms.finding import find_forms
from pii_trace.forms.folding import Folded, fold

__all__ = ["Folded", "find_forms", "fold"]
