"""Train a PII-Tracer model on a release or on labelled records. `pii_trace.detector.training.run.train` does it."""
