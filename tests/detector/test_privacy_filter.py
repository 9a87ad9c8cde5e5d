import socket
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from huggingface_hub import constants

from pii_trace.detector import hardware, privacy_filter
from pii_trace.detector.decode import decode
from pii_trace.detector.download import fetch
from pii_trace.detector.privacy_filter import CPU, fast_tagger, stock_tagger
from pii_trace.detector.privacy_filter.portable import PortableNetwork
from pii_trace.detector.privacy_filter.products import AVX2, VNNI, fast_product
from pii_trace.detector.tags import TAGS
from pii_trace.detector.windows import tokenize
from tests.detector import pretend_gpu, tiny

TEXTS = ["", "x", "Grüße, [SEP] \ud800 金", " ".join(f"line {number}" for number in range(90))]
LETTER = "user: Hi, I am Marit Olander. Write to marit.olander@gmail.com or call +44 7911 123456."
needs_int8 = pytest.mark.skipif(not fast_product(), reason="this CPU has no fast int8 product")
needs_avx2 = pytest.mark.skipif(not hardware.cpu_has("avx2"), reason="this CPU has no AVX2")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filter")
    return folder, tiny.privacy_filter(folder)


@pytest.fixture
def assets(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets"


def logits(tagger, texts=TEXTS):
    return np.concatenate([scored.logits for scored in tagger.score(texts)])


@pytest.mark.parametrize(
    ("dtype", "int8", "error"),
    [
        (torch.float32, None, 1e-5),
        (torch.bfloat16, None, 0.02),
        (torch.float32, VNNI, 0.02),
        (torch.bfloat16, VNNI, 0.03),
        pytest.param(torch.float32, AVX2, 0.03, marks=needs_avx2),
    ],
)
def test_each_pass_agrees_with_transformers(small, assets, dtype, int8, error):
    folder, model = small
    tagger = fast_tagger(folder, CPU, dtype, int8)
    with torch.no_grad():
        sequences = [torch.from_numpy(tokenize(tagger.tokenizer, text).ids) for text in TEXTS[1:]]
        expected = torch.cat([model(ids[None]).logits[0] for ids in sequences]).numpy()
    columns = [TAGS.index(tag) for tag in model.config.id2label.values()]
    assert np.abs(logits(tagger)[:, columns] - expected).mean() < error < expected.std() / 10


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_gpu_pass_keeps_its_tensors_together_and_agrees_with_the_cpu(small, dtype):
    with pretend_gpu.PretendGpu():
        tagger = fast_tagger(small[0], pretend_gpu.DEVICE, dtype, int8=None)
        assert isinstance(tagger.network([np.arange(3)]), pretend_gpu.OnDevice)
        scores = logits(tagger)
    assert np.abs(scores - logits(fast_tagger(small[0], CPU, dtype, int8=None))).mean() < 1e-3


@pytest.mark.parametrize("step", ["__init__", "__call__"])
def test_a_full_gpu_leaves_the_model_on_the_cpu(small, assets, monkeypatch, capsys, step):
    monkeypatch.setattr(privacy_filter, "fetch", lambda name: small[0])
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
    monkeypatch.setattr(PortableNetwork, "__init__", lambda *_: None)
    monkeypatch.setattr(PortableNetwork, step, Mock(side_effect=torch.OutOfMemoryError("CUDA out of memory. Tried")))
    monkeypatch.setattr(privacy_filter, "fast_product", lambda: VNNI)
    assert privacy_filter._load.__wrapped__(stock=False).pack_per_thread
    assert "(CUDA out of memory), so it runs on the CPU" in capsys.readouterr().err


def test_a_full_gpu_leaves_the_stock_pass_on_the_cpu_too(small, monkeypatch):
    on_cpu = stock_tagger(small[0], CPU)
    load = Mock(side_effect=[torch.OutOfMemoryError("CUDA out of memory"), on_cpu])
    monkeypatch.setattr(privacy_filter, "fetch", lambda name: small[0])
    monkeypatch.setattr(privacy_filter, "stock_tagger", load)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert privacy_filter._load.__wrapped__(stock=True) is on_cpu
    assert [call.args[1].type for call in load.call_args_list] == ["cuda", "cpu"]


def test_the_stock_pass_is_unmoved_by_its_padding(small):
    texts = ["a short one", "a longer text than it"]
    exact = fast_tagger(small[0], CPU, torch.float32, int8=None)
    assert np.abs(logits(stock_tagger(small[0], CPU), texts) - logits(exact, texts)).mean() < 0.03


def test_windows_whose_margin_is_the_models_reach_change_nothing(small):
    whole = fast_tagger(small[0], CPU, torch.float32, int8=None)
    assert np.allclose(logits(replace(whole, window=100, margin=32)), logits(whole), atol=1e-3)


def test_a_shared_system_prompt_and_a_repeated_text_are_read_once(small):
    tagger, read = replace(fast_tagger(small[0], CPU, torch.float32, int8=None), margin=32), []
    counting = replace(tagger, network=lambda sequences: read.extend(map(len, sequences)) or tagger.network(sequences))
    texts = [f"system: {TEXTS[-1]}\nuser: {words}" for words in ("one", "two", "two")]
    scored = counting.score(texts)
    assert sorted(read) == [32 + len("user: one")] * 2 + [texts[0].index("user")]
    whole = replace(tagger, system_prompt_apart=False).score(texts)
    assert all(np.allclose(a.logits[-9:], b.logits[-9:], atol=1e-3) for a, b in zip(scored, whole, strict=True))


def test_int8_weights_are_stored_once_and_survive_damage_or_a_read_only_cache(small, assets, monkeypatch):
    def score():
        return logits(fast_tagger(small[0], CPU, torch.float32, int8=VNNI), TEXTS[2:3])

    first = score()
    damaged, intact = sorted(assets.rglob("*.safetensors"))
    whole, written = damaged.read_bytes(), intact.stat().st_mtime_ns
    damaged.write_bytes(whole[:-100])
    assert np.array_equal(score(), first)
    assert (damaged.read_bytes(), intact.stat().st_mtime_ns) == (whole, written)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(intact / "below a file"))
    assert np.array_equal(score(), first)


@pytest.mark.parametrize("product", [VNNI, pytest.param(AVX2, marks=needs_avx2)])
def test_integer_products_are_exact_at_the_ends_of_their_range(product):
    rng = np.random.default_rng(0)
    x, weight = rng.choice([-127, 127], (24, 896)), rng.choice([-1, 1], (896, 40)) * product.largest_weight
    x[0], weight[:, 0], weight[:, 1] = 127, product.largest_weight, -product.largest_weight
    given = torch.from_numpy(weight.T if product.transposed else weight).to(torch.int8)
    sums = product.multiply(x.astype(np.int8), product.prepare(given), np.empty(24 * 40, np.int32))
    assert np.array_equal(sums, x @ weight)


@needs_avx2
def test_a_torch_without_the_packed_product_gets_the_plain_pass(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    assert fast_product() is AVX2
    monkeypatch.setattr(torch.ops, "onednn", object())
    assert fast_product() is None


def found(tagger):
    return [(LETTER[span.start : span.end], span.label) for span in decode(tagger.score([LETTER])[0])]


def test_the_real_model_finds_identifiers():
    assert found(privacy_filter.load()) == [
        ("Marit Olander", "private_person"),
        ("marit.olander@gmail.com", "private_email"),
        ("+44 7911 123456", "private_phone"),
    ]


def test_a_cpu_without_bf16_or_int8_finds_the_same_and_needs_no_network(monkeypatch):
    expected = found(privacy_filter.load())
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    monkeypatch.setattr(privacy_filter, "best_device", lambda: CPU)
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address: attempts.append(address))
    monkeypatch.setattr(socket.socket, "connect", lambda *address: attempts.append(address))
    tagger = privacy_filter._load.__wrapped__(stock=False)
    assert isinstance(tagger.network, PortableNetwork)
    assert (tagger.network.dtype, found(tagger), attempts) == (torch.float32, expected, [])


@needs_int8
def test_int8_scores_are_the_same_to_the_bit_whatever_the_batch():
    tagger, threads = (
        fast_tagger(fetch(privacy_filter.MODEL), CPU, hardware.best_dtype(CPU), fast_product()),
        torch.get_num_threads(),
    )
    assert np.array_equal(tagger.score([LETTER])[0].logits, tagger.score([*TEXTS, LETTER, TEXTS[-1] * 2])[-2].logits)
    assert torch.get_num_threads() == threads
