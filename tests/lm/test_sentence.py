import json

import pytest
import torch
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer

from fstc_core import FstcError
from fstc_core.lm.backbone import SentenceBackbone
from fstc_core.lm.device import pick_device
from fstc_core.lm.sentence import SentenceEncoder
from tests import tiny

TEXTS = ["Shares fell", "The match went to penalties after a long night"]


def encoder_folder(folder, files):
    tiny.save_model(folder, "headless")
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return folder


@pytest.mark.parametrize(
    ("name", "pooling", "prefix", "tokens"),
    [
        ("plain", {}, "", slice(None)),
        ("old", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, "", slice(1)),
        ("new", {"pooling_mode": "cls"}, "", slice(1)),
        ("e5-tiny", {"pooling_mode_mean_tokens": True}, "query: ", slice(None)),
    ],
)
def test_vectors_are_pooled_as_the_model_asks_also_when_padded_and_saved(
    tmp_path, name, pooling, prefix, tokens
):
    folder = encoder_folder(tmp_path / name, {"1_Pooling/config.json": pooling})
    SentenceBackbone.load(str(folder), "cpu").lm.save(tmp_path / "saved")
    lm = SentenceEncoder(tmp_path / "saved", pick_device("cpu"), name)
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    outputs = [model(**tokenizer(prefix + text, return_tensors="pt")) for text in TEXTS]
    expected = normalize(torch.cat([out.last_hidden_state[:, tokens].mean(1) for out in outputs]))
    found = lm.forward(lm.encoder.encode_plain(TEXTS))
    torch.testing.assert_close(found, expected, atol=0.02, rtol=0)


def test_a_text_is_cut_where_the_model_was_trained_to_stop(tmp_path):
    folder = encoder_folder(tmp_path, {"sentence_bert_config.json": {"max_seq_length": 20}})
    (encoded,) = SentenceBackbone.load(str(folder), "cpu").lm.encoder.encode_plain(["the " * 99])
    assert (len(encoded), encoded.ids[-1]) == (20, 3)


def test_a_model_with_layers_after_its_pooling_is_refused(tmp_path):
    files = {"modules.json": [{"type": "sentence_transformers.models.Dense"}]}
    with pytest.raises(FstcError, match="does not know"):
        SentenceBackbone.load(str(encoder_folder(tmp_path, files)), "cpu")
