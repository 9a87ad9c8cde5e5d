"""The privacy gate: check messages on this machine before they leave it."""

from pii_trace.detector.gate.conversation import Gate
from pii_trace.detector.gate.policy import Action, KeptLocalError, Policy, Verdict
from pii_trace.detector.gate.redaction import redact

__all__ = ["Action", "Gate", "KeptLocalError", "Policy", "Verdict", "redact"]
