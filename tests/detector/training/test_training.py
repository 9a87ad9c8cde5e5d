import json
import random
import shutil
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch
import transformers

from pii_trace.annotate import load_detector
from pii_trace.detector.tracer import new_tracer
from pii_trace.detector.training.data import epoch_conversations, read_data
from pii_trace.detector.training.run import _claim, checkpoint_in, fingerprint_of, train
from pii_trace.detector.training.settings import TrainSettings, load_settings
from pii_trace.detector.training.trainer import Trainer
from pii_trace.errors import PiiTraceError, UsageError
from pii_trace.files import write_lines
from pii_trace.records import Span
from tests.detector import tiny
from tests.runs import command, quick_run, released_rows
from tests.support import chat

pytestmark = pytest.mark.usefixtures("one_thread")


@pytest.fixture
def one_thread(monkeypatch):
    """Tiny models gain nothing from more, and crawl with them on a busy machine."""
    threads = torch.get_num_threads()
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def conversations(count=40):
    rng = random.Random(0)
    return [
        replace(
            chat(
                f"{'xxxx' if index % 2 else 'good'} day, use «account:{rng.randrange(10**7, 10**8)}» now", id=str(index)
            ),
            sensitive=bool(index % 2),
        )
        for index in range(count)
    ]


@pytest.fixture
def records(tmp_path):
    write_lines(tmp_path / "records.jsonl", conversations())
    return tmp_path / "records.jsonl"


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    backbone = tiny.encoder(tmp_path_factory.mktemp("backbone"))
    return TrainSettings(backbone=str(backbone), epochs=2, batch_tokens=200, learning_rate=3e-3, train_embeddings=True)


def test_the_command_trains_a_model_that_finds_new_values(tmp_path, records, settings):
    (tmp_path / "train.toml").write_text("batch_tokens = 200\nlearning_rate = 3e-3\ntrain_embeddings = true")
    out = tmp_path / "model"
    options = ["--out", out, "--config", tmp_path / "train.toml", "--backbone", settings.backbone, "--epochs", "20"]
    result = command("train", records, *options)
    assert result.returncode == 0, result.stderr
    files = ["README.md", "config.json", "model.safetensors", "tokenizer.json", "training.json"]
    assert sorted(file.name for file in out.iterdir()) == files
    assert json.loads((out / "training.json").read_text())["epochs"][-1]["validation"]["char_f1"] > 0.95
    for file in out.iterdir():
        assert str(tmp_path.parent).encode() not in file.read_bytes()

    unseen = [chat("good day, use «account:90817263» now"), chat("xxxx day, use «account:13572468» now")]
    found = load_detector(f"hf:{out}")(unseen)
    assert [(each.spans, each.sensitive) for each in found] == [(unseen[0].spans, False), (unseen[1].spans, True)]


@pytest.mark.parametrize("backbone", [tiny.encoder, tiny.decoder])
def test_a_resumed_run_ends_exactly_as_an_unbroken_one(tmp_path, records, settings, backbone):
    changes = {"backbone": str(backbone(tmp_path / "backbone")), "checkpoint_seconds": 0, "accumulation": 2}
    settings = settings.model_copy(update=changes | {"gradient_checkpointing": True, "dropout": True})
    data = read_data([records], settings)
    unbroken = Trainer(data, settings, tmp_path / "unbroken.pt")

    def keep_a_checkpoint(*_):
        if len(unbroken.progress.losses) == 2 and not unbroken.progress.finished:
            shutil.copy(tmp_path / "unbroken.pt", tmp_path / "broken.pt")

    unbroken.optimizer.register_step_pre_hook(keep_a_checkpoint)
    unbroken.train_epoch()
    unbroken.train_epoch()
    resumed = Trainer(data, settings, tmp_path / "broken.pt")
    assert len(resumed.progress.losses) == 2
    resumed.train_epoch()
    resumed.train_epoch()
    torch.testing.assert_close(resumed.tracer.state_dict(), unbroken.tracer.state_dict(), rtol=0, atol=0)


def test_each_epoch_has_fresh_realistic_values_that_agree_within_a_conversation(tmp_path):
    source = chat("I am «person:Ann Berg», «email:ann@example.com»", "Thanks, «person:Ann Berg».")
    write_lines(tmp_path / "one.jsonl", [source])
    data = read_data([tmp_path / "one.jsonl"], TrainSettings())
    drawn = [
        [value.text for value in epoch_conversations(data, TrainSettings(), epoch)[0].values()] for epoch in range(5)
    ]
    assert len({name for name, _, _ in drawn} - {"Ann Berg"}) == 5
    assert all(name == again and "example" not in email for name, email, again in drawn)
    assert epoch_conversations(data, TrainSettings(fresh_values=False), 0)[0].turns == source.turns


def test_a_release_brings_its_splits_and_its_test_split_is_never_read(tmp_path):
    words = random.Random(0).choices(["sun", "rain", "wind", "snow", "fog", "hail", "mist", "frost"], k=900)
    texts = [" ".join(words[index * 30 :][:30]) + f" «email:person{index}@gmail.com»" for index in range(30)]
    run = quick_run(tmp_path, [chat(text, id=str(index)) for index, text in enumerate(texts)])
    sizes = run.summary().splits
    data = read_data([run.root], TrainSettings())
    assert (len(data.all_train()), len(data.validation)) == (sizes["train"], sizes["validation"])
    assert sizes["test"] == len(released_rows(run.root)) - sizes["train"] - sizes["validation"] > 0


def test_datasets_are_mixed_by_weight(tmp_path, records):
    write_lines(tmp_path / "other.jsonl", [chat("no PII", id=f"other-{index}") for index in range(10)])
    settings = TrainSettings(dataset_weights=(0.5, 2), validation=0)
    epoch = epoch_conversations(read_data([records, tmp_path / "other.jsonl"], settings), settings, 0)
    assert [bool(conversation.spans) for conversation in epoch] == [True] * 20 + [False] * 20
    with pytest.raises(UsageError, match="one weight for each"):
        read_data([records], settings)


def test_overlapping_spans_become_one(tmp_path):
    spans = (Span(0, 4, 12, "private_person"), Span(0, 0, 8, "private_person"))
    write_lines(tmp_path / "one.jsonl", [replace(chat("Ann Lena Ost"), spans=spans)])
    (conversation,) = read_data([tmp_path / "one.jsonl"], TrainSettings()).all_train()
    assert conversation.values() == [("Ann Lena Ost", "private_person")]


def test_data_without_spans_is_refused(tmp_path):
    write_lines(tmp_path / "plain.jsonl", [chat("Hello")])
    with pytest.raises(UsageError, match="No conversation to train on has a span"):
        read_data([tmp_path / "plain.jsonl"], TrainSettings())


def test_a_backbone_that_cannot_look_ahead_is_refused(tmp_path):
    transformers.MambaModel(transformers.MambaConfig(**tiny.SIZES)).save_pretrained(tmp_path)
    tiny.save_tokenizer(tmp_path)
    with pytest.raises(UsageError, match="cannot be made to read both ways"):
        new_tracer(tmp_path, 64, judges_sensitivity=False)


def test_other_work_is_never_overwritten(tmp_path, records, settings):
    with pytest.raises(UsageError, match="holds other files"):
        train([records], tmp_path, settings)
    data, out = read_data([records], settings), tmp_path / "model"
    checkpoint = checkpoint_in(out, fingerprint_of(data, settings))
    checkpoint.parent.mkdir(parents=True)
    checkpoint.touch()
    assert checkpoint_in(out, fingerprint_of(data, settings.model_copy(update={"checkpoint_seconds": 5}))) == checkpoint
    with pytest.raises(UsageError, match="other data or with other settings"):
        checkpoint_in(out, fingerprint_of(data, settings.model_copy(update={"seed": 1})))


@pytest.mark.parametrize("learnt", [False, True])
def test_a_refused_run_leaves_no_folder_unless_it_has_a_checkpoint(tmp_path, learnt):
    with pytest.raises(UsageError), _claim(tmp_path / "model"):
        if learnt:
            checkpoint_in(tmp_path / "model", "abc").touch()
        raise UsageError("No spans.")
    assert (tmp_path / "model").exists() == learnt


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("CUDA out of memory"), RuntimeError("MPS backend out of memory")]
)
def test_a_full_gpu_is_named_with_the_settings_that_help(tmp_path, records, settings, error):
    trainer = Trainer(read_data([records], settings), settings, tmp_path / "checkpoint.pt")
    trainer.tracer.forward = Mock(side_effect=error)
    with pytest.raises(PiiTraceError, match=r"ran out of memory.*batch_tokens"):
        trainer.train_epoch()


@pytest.mark.parametrize("backbone", [tiny.encoder, tiny.decoder])
def test_gradient_checkpointing_trains_the_layers_above_frozen_embeddings(tmp_path, records, backbone):
    settings = TrainSettings(
        backbone=str(backbone(tmp_path / "backbone")), gradient_checkpointing=True, batch_tokens=500
    )
    trainer = Trainer(read_data([records], settings), settings, tmp_path / "checkpoint.pt")
    trainer.train_epoch()
    assert all(weight in trainer.optimizer.state for weight in trainer.trained.values())


def test_options_override_the_qwen3_recipe():
    recipe = load_settings(Path(__file__).parents[3] / "configs" / "train-qwen3.toml", epochs=1, limit=None)
    assert (recipe.backbone, recipe.window, recipe.epochs) == ("Qwen/Qwen3-0.6B", 4096, 1)
    with pytest.raises(UsageError, match="epochs"):
        load_settings(epochs=0)
