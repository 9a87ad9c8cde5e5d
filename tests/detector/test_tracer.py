from itertools import product

import numpy as np
import pytest
import torch

from pii_trace.detector.classifiers import load_classifier
from pii_trace.detector.tracer import NO_LABEL, joint_loss, load_tracer, new_tracer, save_tracer
from pii_trace.detector.transcript import transcribe
from pii_trace.detector.windows import tokenize
from tests.detector import tiny
from tests.support import chat


@pytest.fixture(scope="module", params=list(product([tiny.encoder, tiny.decoder], ["sdpa", "eager"])))
def tracer(request, tmp_path_factory):
    backbone, attention = request.param
    tracer = new_tracer(backbone(tmp_path_factory.mktemp("backbone")), 64, judges_sensitivity=True)
    tracer.backbone.set_attn_implementation(attention)
    torch.nn.init.normal_(tracer.token_cls_head.weight)
    return tracer.eval().requires_grad_(False)


def run(tracer, *sequences):
    return tracer(*tracer.frame.batch([np.array(sequence) for sequence in sequences]))


def test_a_later_token_changes_an_earlier_tokens_logits(tracer):
    assert (run(tracer, [10, 11, 12])[0, 0] - run(tracer, [10, 11, 13])[0, 0]).abs().max() > 1e-3


def test_padding_does_not(tracer):
    alone = run(tracer, [10, 11, 12])[0]
    assert torch.allclose(run(tracer, [10, 11, 12], range(20, 50))[0, : len(alone)], alone, atol=1e-4)


def test_a_saved_model_loads_the_same(tracer, tmp_path):
    save_tracer(tracer, tmp_path)
    assert torch.allclose(run(load_tracer(tmp_path, torch.float32), [10, 11]), run(tracer, [10, 11]), atol=1e-4)
    assert str(tmp_path.parent) not in (tmp_path / "config.json").read_text()


def test_rows_without_a_sensitivity_label_add_no_sensitivity_loss():
    output, tags = torch.zeros(2, 3, 38), torch.tensor([[0, 4, NO_LABEL], [0, 0, 0]])
    output[0, :, -1] = torch.tensor([1.0, 3.0, 99.0])  # the last is padding

    def loss(*sensitive):
        return joint_loss(output, tags, torch.tensor(sensitive), torch.ones(37), 1.5, 0.3).item()

    assert loss(NO_LABEL, NO_LABEL) == pytest.approx(1.5 * np.log(37))
    assert loss(1, NO_LABEL) == pytest.approx(1.5 * np.log(37) + 0.3 * np.log1p(np.exp(-2)))


def test_class_weights_weight_the_tag_loss():
    output, weights = torch.zeros(1, 2, 38), torch.ones(37)
    output[0, 0, 0], weights[4] = 100, 3  # the first token is right, the second unsure
    loss = joint_loss(output, torch.tensor([[0, 4]]), torch.tensor([NO_LABEL]), weights, 1, 1)
    assert loss.item() == pytest.approx(3 / 4 * np.log(37))


@torch.no_grad()
def test_the_published_layout_loads_without_its_code(tmp_path):
    backbone, heads = tiny.published_tracer(tmp_path)
    tracer = load_tracer(tmp_path, torch.float32)
    verdicts = set()
    for words in ("a text of over sixteen tokens", "zzzzzzzzzzzzzzzzzzzz", "1111111111111111111", "ÄÄÄÄÄÄÄÄÄÄ"):
        conversation = chat(words)
        ids = tokenize(tracer.tokenizer, transcribe(conversation.turns).text).ids
        assert len(ids) == len(f"user: {words}".encode())
        hidden = backbone(torch.from_numpy(ids)[None], is_causal=False).last_hidden_state[0]
        expected = hidden @ heads["token_cls_head.weight"].T + heads["token_cls_head.bias"]
        assert torch.allclose(run(tracer, ids)[0, :, :37], expected, atol=1e-4)
        verdicts.add(sensitive := bool((heads["sensitivity_head.weight"] @ hidden.mean(dim=0)).sigmoid() > 0.5))
        assert tracer.detector()([conversation])[0].sensitive == sensitive
    assert verdicts == {True, False}
    assert load_tracer(tmp_path, torch.bfloat16).backbone.rotary_emb.inv_freq.dtype == torch.float32


@pytest.mark.parametrize(("bias", "longest"), [({"b_bias": -1e3}, 1), ({"e_bias": 1e3, "b_bias": 1e3}, 2)])
def test_the_checkpoints_viterbi_biases_apply(tmp_path, bias, longest):
    tiny.published_tracer(tmp_path, **bias)
    spans = load_classifier(str(tmp_path))([chat("abcdefghij" * 30)])[0].spans
    assert max(span.end - span.start for span in spans[1:]) == longest
