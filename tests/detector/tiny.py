"""Tiny models with random weights, saved as the real ones are."""

import json

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from pii_trace.detector.tags import TAGS

SIZES = {"vocab_size": 260, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}


def save_tokenizer(folder, framed=False):
    """One token a byte. Like the published one, it truncates unless it is told not to."""
    alphabet = ["[PAD]", "[CLS]", "[SEP]", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({token: index for index, token in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.add_special_tokens(alphabet[:3])
    if framed:
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.enable_truncation(16)
    tokenizer.save(str(folder / "tokenizer.json"))


def _save(kind, config, folder, framed=False):
    torch.manual_seed(0)
    kind.from_config(config).save_pretrained(folder)
    save_tokenizer(folder, framed)
    return folder


def bert_config(**more):
    return transformers.BertConfig(**SIZES, num_attention_heads=2, max_position_embeddings=128, **more)


def qwen_config():
    return transformers.Qwen3Config(**SIZES, num_attention_heads=2, num_key_value_heads=1, head_dim=16)


def encoder(folder):
    return _save(transformers.AutoModel, bert_config(), folder, framed=True)


def decoder(folder):
    return _save(transformers.AutoModelForCausalLM, qwen_config(), folder)


def capitals_classifier(folder, tags):
    """It gives capital letters the second of `tags`, and all else the first."""
    model = transformers.BertForTokenClassification(bert_config(id2label=dict(enumerate(tags))))
    save_tokenizer(folder, framed=True)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight.fill_("LayerNorm.weight" in name)
        capitals = Tokenizer.from_file(str(folder / "tokenizer.json")).encode("ABXYZ", add_special_tokens=False).ids
        model.bert.embeddings.word_embeddings.weight[capitals, 0] = 1
        model.classifier.weight[1, 0], model.classifier.bias[0] = 4, 8
    model.save_pretrained(folder)
    return folder


def published_tracer(folder, b_bias=0.0, e_bias=0.0):
    """The layout of perplexity-ai/PII-Tracer, written without our own code. Returns the backbone and the heads."""
    torch.manual_seed(0)
    backbone = transformers.Qwen3Model(qwen_config()).eval()
    heads = {
        "token_cls_head.weight": torch.randn(37, 32),
        "token_cls_head.bias": torch.randn(37),
        "sensitivity_head.weight": torch.randn(1, 32),
        "sensitivity_head.bias": torch.zeros(1),
        "viterbi.b_bias": torch.tensor(b_bias),
        "viterbi.e_bias": torch.tensor(e_bias),
        "viterbi.transition_mask": torch.zeros(37, 37),
    }
    weights = {f"backbone.{name}": weight for name, weight in backbone.state_dict().items()}
    save_file(weights | heads, folder / "model.safetensors")
    config = {
        "model_type": "pii_masking",
        "auto_map": {"AutoModel": "modeling.PiiMasking"},
        "backbone": backbone.config.to_dict(),
        "hidden_size": 32,
        "num_token_labels": 37,
        "max_seq_len": 64,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "modeling.py").write_text("raise SystemExit('remote code ran')")
    save_tokenizer(folder, framed=True)
    return backbone, heads


def privacy_filter(folder):
    config = transformers.OpenAIPrivacyFilterConfig(
        vocab_size=260,
        hidden_size=64,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=16,
        num_local_experts=6,
        sliding_window=16,
        pad_token_id=0,
        eos_token_id=0,
        id2label=dict(enumerate(["O", *reversed(TAGS[1:33])])),
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForTokenClassification.from_config(config).eval()
    with torch.no_grad():
        for name, weight in model.named_parameters():  # large enough that each one matters
            weight.normal_(1 if "norm" in name or "sinks" in name else 0, 1 if "embed" in name else 0.1)
    model.save_pretrained(folder)
    save_tokenizer(folder)
    return model
