import json

from pii_trace.release.parquet import PAIRED_SCHEMA, read_parquet, write_parquet


def test_a_row_of_several_megabytes_is_written_whole(tmp_path):
    row = {"id": "r", "turns": [{"turn": 0, "user": "很长" * 1_000_000, "assistant": ""}], "spans": []}
    write_parquet(tmp_path / "rows.parquet", PAIRED_SCHEMA, [json.dumps(row).encode()])
    assert list(read_parquet(tmp_path / "rows.parquet")) == [row]
