import numpy as np
import pytest
from transformers import RobertaConfig, XLNetConfig

from pii_trace.detector.classifiers import load_classifier, whole_words
from pii_trace.detector.decode import Found, best_tags
from pii_trace.detector.label_names import translation
from pii_trace.detector.padded import longest_input
from pii_trace.detector.tags import TAGS
from pii_trace.errors import UsageError
from tests.detector import tiny
from tests.support import chat


def translated(tags, sequence, label_map=None):
    probabilities = np.eye(len(tags))[[tags.index(tag) for tag in sequence.split()]]
    logits = np.log(probabilities @ translation(tags, label_map or {}, "model") + 1e-9)
    return " ".join(TAGS[tag].replace("private_", "") for tag in best_tags(logits))


@pytest.mark.parametrize(
    ("sequence", "expected"),
    [
        ("B-PER I-PER I-PER O B-PER B-PER", "B-person I-person E-person O S-person S-person"),
        ("O I-GIVENNAME I-SURNAME O I-E_MAIL", "O B-person E-person O S-email"),
        ("B-phone_number L-phone_number U-IBAN O", "B-phone E-phone S-account_number O"),
        ("PER-B PER-I O E-MAIL", "B-person E-person O S-email"),
        ("O PASSWORD PASSWORD B-ORG", "O B-secret E-secret O"),
        ("O B-private_url E-private_url", "O B-url E-url"),
    ],
)
def test_tag_schemes_and_default_names(sequence, expected):
    assert translated(sorted(set(sequence.split())), sequence) == expected


def test_an_unknown_label_is_marked_and_an_ignored_one_is_named(capsys):
    assert translated(["O", "B-BADGE", "B-ORG"], "B-BADGE B-ORG") == "S-other_pii O"
    assert capsys.readouterr().err == "model: BADGE will be marked as other_pii.\nmodel: ORG will not be marked.\n"


def test_a_label_map_overrides_the_default():
    assert translated(["O", "B-LOC", "B-ORG"], "B-LOC B-ORG", {"LOC": "O", "org": "secret"}) == "O S-secret"
    with pytest.raises(UsageError, match="'person', which is no label"):
        translation(["O"], {"PER": "person"}, "model")


@pytest.mark.parametrize(
    ("text", "pieces", "expected"),
    [
        ("to Przybylska.", [(5, 7)], ["Przybylska"]),
        ("Zofia Maj, Ola", [(0, 2), (3, 4), (6, 7), (11, 14)], ["Zofia Maj", "Ola"]),
        ("我是张伟的朋友", [(2, 4)], ["张伟"]),
    ],
)
def test_pieces_grow_to_whole_words(text, pieces, expected):
    found = whole_words(text, [Found(*piece, "private_person", 1) for piece in pieces])
    assert [text[span.start : span.end] for span in found] == expected


def test_a_text_far_longer_than_the_window_is_read_to_its_end(tmp_path):
    detect = load_classifier(str(tiny.capitals_classifier(tmp_path, ["O", "B-PER"])))
    chats = [chat("«person:Ann», hello. " * 80, "", "bye, «person:Zoe»"), chat(), chat("«person:Bo»")]
    assert [detection.spans for detection in detect(chats)] == [each.spans for each in chats]


@pytest.mark.parametrize(
    ("config", "tokens"), [(XLNetConfig(), 512), (RobertaConfig(max_position_embeddings=130), 128)]
)
def test_a_model_has_a_usable_window_whatever_limit_it_states(config, tokens):
    assert longest_input(config) == tokens


def test_nameless_tags_need_a_label_map(tmp_path):
    folder = str(tiny.capitals_classifier(tmp_path, ["LABEL_0", "LABEL_1"]))
    with pytest.raises(UsageError, match="no tag for text that is not PII"):
        load_classifier(folder)
    conversation = chat("it is «secret:XYZ»")
    assert load_classifier(folder, {"LABEL_0": "O", "LABEL_1": "secret"})([conversation])[0].spans == conversation.spans


def test_a_model_without_a_trained_head_is_refused(tmp_path):
    with pytest.raises(UsageError, match="not a trained token classifier"):
        load_classifier(str(tiny.encoder(tmp_path)))


@pytest.mark.parametrize("file", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_damaged_or_missing_file_is_named_as_such(tmp_path, file):
    (tiny.capitals_classifier(tmp_path, ["O", "B-PER"]) / file).write_text("{")
    with pytest.raises(UsageError, match="cannot be loaded as a model"):
        load_classifier(str(tmp_path))
    (tmp_path / file).unlink()
    with pytest.raises(UsageError, match="not a model's folder"):
        load_classifier(str(tmp_path))
