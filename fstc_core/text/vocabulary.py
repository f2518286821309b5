"""A tokenizer's whole words, and the words in a class's name."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from tokenizers import Tokenizer

from fstc_core.task import normal_word

_CAMEL_CASE_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
# "not urgent" must not read as "urgent", and scikit-learn's list has nouns that name real classes.
_MEANINGFUL = {
    *("no", "not", "none", "never", "cannot"),
    *("bill", "fire", "interest", "system", "amount", "call"),
}
_FILLER_WORDS = ENGLISH_STOP_WORDS - _MEANINGFUL


def spaced_name(name: str) -> str:
    """A name as it would stand in a sentence: "card_arrival" and "CardArrival" read alike."""
    return _CAMEL_CASE_JOINT.sub(" ", name).replace("_", " ").lower()


def content_words(phrase: str) -> list[str]:
    """The words that carry a name's meaning: "MeanOfTransportation" gives mean, transportation."""
    words = re.findall(r"[^\W_]+", spaced_name(phrase))
    meaningful = [word for word in words if word not in _FILLER_WORDS]
    return list(dict.fromkeys(meaningful or words or phrase.split()))


def name_words(names: Sequence[str]) -> list[list[str]]:
    """Each name's content words, or all of it where two would read alike: "For X", "Against X"."""
    plain = list(map(content_words, names))
    uses = Counter(map(frozenset, plain))
    return [
        own if uses[frozenset(own)] == 1 else re.findall(r"[^\W_]+|[^\w\s]+", name.lower()) or own
        for name, own in zip(names, plain, strict=True)
    ]


class Vocabulary:
    """The words that are one token after a space. Word pieces and punctuation are left out."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        ids = range(tokenizer.get_vocab_size(with_added_tokens=False))
        decoded = (string.strip() for string in tokenizer.decode_batch([[id_] for id_ in ids]))
        # A single Latin letter is no word, but a single Chinese character is.
        spellings = {
            id_: string
            for id_, string in enumerate(decoded)
            if string.isalpha() and (len(string) > 1 or not string.isascii())
        }
        encodings = tokenizer.encode_batch_fast(
            [f" {string}" for string in spellings.values()], add_special_tokens=False
        )
        forms = defaultdict(list)
        for (id_, string), encoding in zip(spellings.items(), encodings, strict=True):
            if encoding.ids == [id_]:
                forms[normal_word(string)].append(id_)
        self.forms: dict[str, list[int]] = dict(forms)
        self.words = list(forms)
        self.index = {word: index for index, word in enumerate(self.words)}

    def token_ids(self, word: str) -> list[int]:
        """The tokens that stand for a word: its forms in each case, or else its pieces."""
        if word in self.forms:
            return self.forms[word]
        if " " in word:
            return [id_ for part in word.split() for id_ in self.token_ids(part)]
        return list(self._tokenizer.encode(f" {word}", add_special_tokens=False).ids)
