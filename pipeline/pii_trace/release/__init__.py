"""The release folder: splits, Parquet, card and manifest, and how it is checked and published."""
