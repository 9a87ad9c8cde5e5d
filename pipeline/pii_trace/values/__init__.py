"""Synthetic values: one for each entity, written in the form of each of its mentions."""

from pii_trace.values.drawing import draw_values

__all__ = ["draw_values"]
