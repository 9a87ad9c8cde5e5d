"""Measure detectors against labelled conversations. Nothing here imports torch."""
