import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForMaskedLM

from fstc_core import FewShotClassifier, FstcError
from fstc_core.lm.backbone import Backbone
from fstc_core.lm.device import pick_device
from fstc_core.lm.masked import MaskedLM
from fstc_core.lm.words import WordSpace
from fstc_core.task import Prompt, Template

KINDS = ["roberta", "bert", "distilbert", "modernbert"]
EXACT = replace(pick_device("cpu"), dtype=torch.float32, reading_padding=999)


def prompts(texts):
    return [Prompt(Template("{text} This topic is about {mask}."), text) for text in texts]


@pytest.mark.parametrize("kind", KINDS)
def test_eq_1_in_a_padded_batch_is_the_whole_models_softmax(tiny_model, news, kind):
    lm = MaskedLM(Path(tiny_model(kind)), EXACT, kind)
    whole = AutoModelForMaskedLM.from_pretrained(tiny_model(kind)).requires_grad_(False)
    encoded = lm.encoder.encode(prompts(news[0][:4]))
    for prompt, found in zip(encoded, WordSpace(lm).probabilities(lm.states(encoded)), strict=True):
        tokens = whole(torch.tensor([prompt.ids])).logits[0, prompt.mask_index].softmax(0)
        expected = torch.stack([tokens[ids].sum() for ids in lm.vocabulary.forms.values()])
        torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-3)


def test_upper_and_lower_case_are_one_word_and_pieces_are_none(backbone):
    vocabulary = backbone.lm.vocabulary
    assert len(vocabulary.forms["sports"]) == 2
    assert "ing" not in vocabulary.forms


@pytest.mark.parametrize("kind", KINDS[1:])
def test_each_architecture_trains_saves_and_loads(tiny_model, news, kind, tmp_path):
    model = FewShotClassifier("amlda", model=tiny_model(kind), learning_rate=3e-3, epochs=25)
    model.fit(*news)
    model.save(tmp_path / "model")
    assert FewShotClassifier.load(tmp_path / "model").score(*news) >= 0.8


def test_a_model_without_a_mask_head_is_refused(tiny_model):
    with pytest.raises(FstcError, match=r"no mask head.*roberta-base"):
        Backbone.load(tiny_model("headless"))


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_broken_model_folder_gets_a_message(tiny_model, tmp_path, file):
    folder = shutil.copytree(tiny_model("bert"), tmp_path / "model")
    if file == "config.json":
        (folder / file).write_text((folder / file).read_text().replace(": 64", ": 48"))
    else:
        (folder / file).unlink()
    with pytest.raises(FstcError, match=r"could not be loaded|no tokenizer files"):
        Backbone.load(str(folder))


def test_weights_load_once(tiny_model, backbone):
    assert Backbone.load(tiny_model(), "cpu").lm is Backbone.load(tiny_model(), "cpu").lm


def test_a_prompt_is_read_once_across_backbones_that_share_a_file(tiny_model, news, tmp_path):
    def read(texts):
        totals = set()
        backbone = Backbone.load(tiny_model(), "cpu", tmp_path / "cache.db")
        return backbone.states(prompts(texts), lambda *report: totals.add(report[2])), totals

    first, _ = read(news[0][:5])
    second, totals = read(news[0][:7])
    assert totals == {2}
    assert torch.equal(second[:5], first)

    (tmp_path / "cache.db").write_bytes(b"not a database" * 99)
    # Read again in other batches, which some CPUs round otherwise.
    torch.testing.assert_close(read(news[0][:7])[0], second)


def test_two_models_never_share_cached_states(tiny_model, tmp_path):
    first, second = (
        Backbone.load(tiny_model(kind), "cpu", tmp_path / "cache.db").states(prompts(["the"]))
        for kind in ("bert", "distilbert")
    )
    assert not torch.allclose(first, second)
