import errno
import json
import os
import signal
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import pytest
from huggingface_hub import DatasetCard

from pii_trace.records import Turn
from pii_trace.release import write
from pii_trace.release.manifest import public_name
from pii_trace.release.paired import paired
from pii_trace.release.verify import verify
from pii_trace.release.write import write_release
from pii_trace.store import Run
from tests.release.runs import key_of, new_run, put_shard, released, released_run, summary, unrelated, words
from tests.runs import release_bytes, released_rows
from tests.support import chat


def split_by_id(run):
    return {key: row["split"] for key, row in released_rows(run.root).items()}


def card(run):
    return (run.release / "README.md").read_text()


def test_datasets_opens_both_layouts_and_offsets_hold_in_any_script(tmp_path):
    from datasets import load_dataset

    odd = chat("😀\0\u2028 أنا «person:ليلى حداد»", "你好，«person:ليلى حداد»\r\n", language="ar", id="odd")
    run = released_run(tmp_path / "run", [odd, *unrelated(19)], release={"pii_trace_layout": True})

    dataset = load_dataset(str(run.release), cache_dir=tmp_path / "cache")
    assert dataset.num_rows == {"train": 16, "validation": 2, "test": 2}
    [row] = (row for rows in dataset.values() for row in rows if row["language"] == "ar")
    assert [turn["text"] for turn in row["turns"]] == [turn.text for turn in odd.turns]
    assert [row["turns"][span["turn"]]["text"][span["start"] : span["end"]] for span in row["spans"]] == [
        "ليلى حداد"
    ] * 2
    assert row["sensitive"] is None
    public = load_dataset(str(run.release), "pii-trace", cache_dir=tmp_path / "cache")
    assert public["test"]["id"] == dataset["test"]["id"]
    assert public["test"].column_names == ["id", "turns", "spans"]


def test_only_released_rows_are_written_and_empty_splits_are_left_out(tmp_path):
    run, conversations = new_run(tmp_path), unrelated(3)
    put_shard(run, conversations, held={"c1"})
    assert write_release(run, summary()) == {"train": 2}
    assert set(split_by_id(run)) == {key_of(run, conversations[0]), key_of(run, conversations[2])}
    [config] = DatasetCard(card(run)).data["configs"]
    assert config["data_files"] == [{"split": "train", "path": "data/train-*"}]


def test_a_run_with_no_released_row_has_a_card_that_says_so(tmp_path):
    run = released_run(tmp_path, [])
    assert {path.name for path in run.release.iterdir()} == {"README.md", "manifest.json"}
    assert "This release is empty" in card(run)
    assert verify(run.release).ok


def test_the_release_depends_on_neither_the_order_of_the_source_nor_the_time(tmp_path, monkeypatch):
    monkeypatch.setattr(write, "SHARD_BYTES", 5000)
    conversations = [replace(each, language="de" if each.spans else "en") for each in unrelated(40)]
    one = released_run(tmp_path / "one", conversations)
    other = new_run(tmp_path / "other")
    put_shard(other, conversations[:20:-1], shard=0)
    put_shard(other, conversations[20::-1], shard=1)
    for seconds in (1.0, 2.0):
        write_release(other, summary().model_copy(update={"timings": {"read": seconds}}))
        assert release_bytes(other.root) == release_bytes(one.root)

    ids = [key for key, split in split_by_id(one).items() if split == "train"]
    assert len(list(one.release.glob("data/train-*"))) > 2
    assert ids == sorted(ids)


def test_rows_keep_their_split_when_inputs_are_added_and_when_they_come_back(tmp_path):
    first = unrelated(30)
    run = released_run(tmp_path, first)
    before = split_by_id(run)
    put_shard(run, first, held={each.id for each in first[:15]})
    put_shard(run, unrelated(30, start=30), shard=1)
    write_release(run, summary())
    put_shard(run, first)
    write_release(run, summary())
    assert before.items() < split_by_id(run).items()


def test_only_changed_shards_are_read_again_and_a_change_is_seen_whatever_the_date(tmp_path, monkeypatch):
    run, first = released_run(tmp_path, unrelated(4)), unrelated(4, start=4)
    put_shard(run, first, shard=1)
    write_release(run, summary())
    outcomes = run.path(1, "outcomes")
    before = outcomes.stat()
    with outcomes.open("r+b") as file:  # the same inode, size and date
        file.write(outcomes.read_bytes().replace(b'"released"', b'"dropped" ', 1))
    os.utime(outcomes, ns=(before.st_atime_ns, before.st_mtime_ns))

    read, outcomes_of = [], Run.outcomes
    monkeypatch.setattr(Run, "outcomes", lambda run, shard: read.append(shard) or outcomes_of(run, shard))
    assert sum(write_release(run, summary()).values()) == 7
    assert read == [1]
    assert key_of(run, first[0]) not in split_by_id(run)
    assert verify(run.release).ok


def test_other_shares_deal_afresh_and_leave_no_stale_file(tmp_path):
    released_run(tmp_path, unrelated(20))
    run = new_run(tmp_path, release={"validation": 0, "test": 0.5})
    assert write_release(run, summary()) == {"train": 10, "test": 10}
    assert verify(run.release).ok


def test_a_full_disk_leaves_the_earlier_release_whole(tmp_path, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    run = released_run(tmp_path, unrelated(10))
    before = release_bytes(run.root)
    put_shard(run, unrelated(10, start=10), shard=1)
    monkeypatch.setattr(write, "render_card", full)
    with pytest.raises(OSError, match="No space"):
        write_release(run, summary())
    assert release_bytes(run.root) == before
    assert not (run.private / "staging").exists()


def write_until_killed(run, moves):
    """Die at the given move of a file or folder into place."""
    count = iter(range(moves))

    def deadly(move):
        return lambda *paths: move(*paths) if next(count, None) is not None else os.kill(os.getpid(), signal.SIGKILL)

    os.rename, os.replace = deadly(os.rename), deadly(os.replace)
    write_release(run, summary())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("moves", range(9))
def test_a_kill_at_any_step_never_shows_half_a_release(tmp_path, moves):
    runs = [released_run(tmp_path / name, unrelated(10)) for name in ("killed", "whole")]
    before = release_bytes(runs[0].root)
    for run in runs:
        put_shard(run, unrelated(10, start=10), shard=1)
    process = get_context("fork").Process(target=write_until_killed, args=(runs[0], moves), daemon=True)
    process.start()
    process.join(60)

    assert process.exitcode == -signal.SIGKILL
    assert not runs[0].release.exists() or release_bytes(runs[0].root) == before
    for run in runs:
        write_release(run, summary())
    assert release_bytes(runs[0].root) == release_bytes(runs[1].root)
    assert not (runs[0].private / "staging").exists()


def test_the_card_states_what_is_in_the_data(tmp_path):
    conversations = [
        chat("I am «person:Ann Berg».", "Hello «person:Ann Berg».", id="across"),
        chat("«person:Bo Lind», yes «person:Bo Lind»", language="de", id="within"),
        chat("«email:cy@example.com»", language="ko", id="once"),
        chat("12", language="und", id="none"),
    ]
    audit = {"audited": 4, "flagged": 1, "flag_rate_interval": (0.046, 0.699)}
    settings = {"license": "cc-by-4.0", "title": "Support: <b>chats</b>", "description": "From *our* desk."}
    text = card(released_run(tmp_path, conversations, audit=audit, release=settings))

    metadata = DatasetCard(text).data
    assert (metadata.license, metadata.language, metadata.pretty_name) == (
        "cc-by-4.0",
        ["de", "en", "ko"],
        settings["title"],
    )
    for expected in (
        "# Support: \\<b\\>chats\\</b\\>\n\nFrom *our* desk.",
        "| Mentions | 5 |",
        "| Languages | 3 |",
        "| Scripts that these are usually written in | 2 |",
        "| Conversations with PII | 3 (75.0%) |",
        "| Of those, with a repeated identifier | 2 (66.7%) |",
        "| Of those, with one repeated across turns | 1 (33.3%) |",
        "The text was not paraphrased",
        "model-labelled",
        "flagged 1 (25.0%)",
        "4.6% to 69.9%",
    ):
        assert expected in text
    assert "could not be met" not in text


def test_the_licence_is_never_chosen_for_the_user(tmp_path):
    assert DatasetCard(card(released_run(tmp_path, unrelated(3)))).data.license is None


def test_the_card_says_when_the_sizes_could_not_be_met(tmp_path):
    conversations = [chat(f"{words(n)} «email:mira@post.test»", id=f"c{n}") for n in range(10)]
    assert "could not be met" in card(released_run(tmp_path, conversations))


def test_the_manifest_names_models_and_prompts_but_no_path_or_host(tmp_path):
    folder = f"hf:{tmp_path}/acme-model"
    llm = {"base_url": "http://gpu7.acme.internal:8000/v1"}
    run = released_run(
        tmp_path, unrelated(3), annotators=("local", folder), paraphraser="openai:llama3:8b", auditor=folder, llm=llm
    )
    manifest = json.loads((run.release / "manifest.json").read_text())
    assert manifest["models"]["annotators"] == ["local", "hf:(private model)"]
    assert manifest["models"]["paraphraser"] == "openai:llama3:8b"
    assert list(manifest["prompts"]) == ["paraphrase"]
    assert not any(b"acme" in content for content in release_bytes(run.root).values())


@pytest.mark.parametrize("name", ["rules", "hf:perplexity-ai/PII-Tracer", "openai:gpt-5.6-sol", "openai:qwen3:0.6b"])
def test_public_model_names_are_kept(name):
    assert public_name(name) == name


@pytest.mark.parametrize(
    "name",
    [
        "hf:/home/ann/model",
        "hf:~/model",
        "hf:./model",
        "hf:../model",
        "hf:runs/ann/model",
        "hf:C:\\Users\\ann",
        "openai:ann.gguf",
        "openai:registry.acme.internal/model",
        "openai:gpu7:8000/model",
        "openai:ft:gpt-5.4:acme:support:1",
    ],
)
def test_other_model_names_are_hidden(name):
    assert public_name(name) == f"{name.split(':')[0]}:(private model)"


def test_a_relative_folder_is_not_taken_for_a_hub_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ann/model").mkdir(parents=True)
    assert public_name("hf:ann/model") == "hf:(private model)"


def test_the_public_layout_pairs_turns_and_moves_their_offsets():
    conversation = chat(
        "Hi, «person:Ann».", "For «person:Ann» only", "I am", "«person:Ann»", "«person:Ann»", "Bye «person:Ann»"
    )
    roles = ("assistant", "system", "user", "user", "tool", "assistant")
    turns = tuple(Turn(role, turn.text) for role, turn in zip(roles, conversation.turns, strict=True))
    row = paired(released(replace(conversation, turns=turns)))

    assert row["turns"] == [
        {"turn": 0, "user": "", "assistant": "Hi, Ann."},
        {"turn": 1, "user": "I am\n\nAnn", "assistant": "Bye Ann"},
    ]
    assert [row["turns"][span["turn"]][span["source"]][span["start"] : span["end"]] for span in row["spans"]] == [
        "Ann"
    ] * 3
