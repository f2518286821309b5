import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from fstc_core import FstcError
from fstc_core.task import Prompt, Template
from fstc_core.text.batches import batches_by_length
from fstc_core.text.templates import FAMILIES, augmenting_templates
from fstc_core.text.vocabulary import content_words, name_words

TEMPLATES = [t for family in FAMILIES for t in family.templates + family.augmenting]
awkward = st.lists(
    st.sampled_from(["<mask>", "</s>", "<s>", "{mask}", "{text}", "\ud83d"]) | st.text()
)


@pytest.fixture(scope="module")
def tokenizer(tiny_model):
    return AutoTokenizer.from_pretrained(tiny_model())


@pytest.mark.parametrize("template", TEMPLATES, ids=lambda template: template.pattern)
def test_parts_join_to_the_ids_of_the_whole_sentence(backbone, tokenizer, template):
    prompt = Prompt(template, "The bank raised rates.", ("money", "trade"))
    before, after = "".join(filling for _, filling in prompt.pieces).split("{mask}")
    (encoded,) = backbone.lm.encoder.encode([prompt])
    assert list(encoded.ids) == tokenizer(f"{before.rstrip()}<mask>{after}").input_ids


@given(awkward)
def test_no_text_adds_a_control_token(backbone, tokenizer, pieces):
    (encoded,) = backbone.lm.encoder.encode([Prompt(TEMPLATES[0], "".join(pieces))])
    special = [place for place, id_ in enumerate(encoded.ids) if id_ in tokenizer.all_special_ids]
    assert special == [0, encoded.mask_index, len(encoded) - 1]


def test_a_long_text_is_cut_and_the_template_is_not(backbone, tokenizer):
    (encoded,) = backbone.lm.encoder.encode([Prompt(Template("{text} So {mask}."), "a b " * 9999)])
    assert len(encoded) == backbone.lm.encoder.max_tokens
    assert tokenizer.decode(encoded.ids).endswith(" So<mask>.</s>")
    assert backbone.lm.states([encoded]).isfinite().all()


def test_a_template_that_leaves_no_room_is_refused(backbone):
    with pytest.raises(FstcError, match="no room for a text"):
        backbone.lm.encoder.encode([Prompt(Template("{text} {mask}" + " the" * 200), "a")])


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{text} It was good.", "no {mask}"),
        ("It was {mask}.", "no {text}"),
        ("{text} {mask} {mask}", "more than one {mask}"),
        ("{text} {words} {mask}", "only augmentation"),
    ],
)
def test_a_faulty_template_says_what_is_wrong(pattern, message):
    with pytest.raises(FstcError, match=message):
        Template.for_classifying(pattern)


def test_a_persons_template_is_augmented_in_its_own_words():
    for template in augmenting_templates(Template("{text} Es war {mask}.")):
        assert "Es war" in template.pattern
        assert "{words}" in template.parts


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("MeanOfTransportation", ["mean", "transportation"]),
        ("card_not_working", ["card", "not", "working"]),
        ("Sci/Tech", ["sci", "tech"]),
        ("Other", ["other"]),
        ("+", ["+"]),
    ],
)
def test_the_words_of_a_name(name, words):
    assert content_words(name) == words


def test_names_keep_what_tells_them_apart():
    assert name_words(["For tax", "Against tax", "-1", "1", "The rest"]) == [
        *(["for", "tax"], ["against", "tax"], ["-", "1"], ["1"], ["rest"])
    ]


@given(st.lists(st.integers(1, 80)), st.integers(1, 200), st.integers(0, 30))
def test_batches_hold_every_text_once_within_their_limits(lengths, tokens, padding):
    batches = batches_by_length(lengths, tokens, padding)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for batch in batches:
        padded = len(batch) * max(lengths[index] for index in batch)
        assert padded <= tokens or len(batch) == 1
        assert padded - sum(lengths[index] for index in batch) <= padding
