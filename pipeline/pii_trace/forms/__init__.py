"""Find the other forms that a marked value takes."""

from pii_trace.forms.folding import Folded, fold

__all__ = ["Folded", "fold"]
