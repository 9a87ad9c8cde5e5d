"""Neural detectors: tags, decoding, windows, models and training."""
