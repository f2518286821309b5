import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from fstc_core import FewShotClassifier, FstcError
from fstc_core.model_folder import HEAD, MANIFEST
from tests import tiny

UNSEEN = tiny.sample("test.csv")[0]


@pytest.fixture
def quick(tiny_model):
    return FewShotClassifier(
        "amlda", model=tiny_model(), epochs=1, learning_rate=1e-3, batch_size=4
    )


def test_it_learns_its_examples(fitted, news):
    assert fitted.score(*news) >= 0.9


def test_probabilities_follow_classes_and_agree_with_labels(fitted, news):
    probabilities = fitted.predict_proba(UNSEEN)
    assert list(fitted.classes_) == sorted(set(news[1]))
    np.testing.assert_allclose(probabilities.sum(1), 1)
    assert list(fitted.classes_[probabilities.argmax(1)]) == list(fitted.predict(UNSEEN))
    assert fitted.predict_proba([]).shape == (0, 4)


def test_a_texts_answer_does_not_depend_on_its_neighbours(fitted):
    alone = np.concatenate([fitted.predict_proba([text]) for text in UNSEEN])
    np.testing.assert_allclose(fitted.predict_proba(UNSEEN[::-1] * 2)[:40][::-1], alone, atol=1e-4)


def test_integer_labels_in_a_series_come_back_as_integers_after_saving(quick, news, tmp_path):
    frame = pd.DataFrame({"text": news[0], "label": [10, 2] * 10}, index=range(100, 80, -1))
    quick.fit(frame.text, frame.label).save(tmp_path / "model")
    for model in (quick, FewShotClassifier.load(tmp_path / "model")):
        assert model.classes_.tolist() == [2, 10]
        assert model.predict(frame[["text"]]).dtype.kind == "i"


def test_scikit_learn_can_clone_and_cross_validate_it(quick, news):
    assert clone(quick).get_params() == quick.get_params()
    assert cross_val_score(quick, *news, cv=2, error_score="raise").shape == (2,)
    with pytest.raises(NotFittedError):
        quick.predict(UNSEEN)


def test_the_seed_fixes_the_model(quick, news):
    first, again, other = (
        clone(quick).set_params(seed=seed).fit(*news).predict_proba(UNSEEN) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_saved_model_gives_the_same_answers_without_its_backbone(news, tmp_path):
    backbone = tiny.save_model(tmp_path / "backbone", "roberta")
    model = FewShotClassifier("amlda", model=backbone, epochs=1, template="{text} {mask}").fit(
        *news
    )
    model.save(tmp_path / "model")
    model.save(tmp_path / "model")
    backbone.rename(tmp_path / "gone")
    loaded = FewShotClassifier.load(tmp_path / "model")
    assert np.array_equal(loaded.predict_proba(UNSEEN), model.predict_proba(UNSEEN))
    assert loaded.template_ == "{text} {mask}"
    assert {file.suffix for file in (tmp_path / "model").rglob("*.*")} == {".json", ".safetensors"}


def test_saving_never_replaces_other_files(fitted, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(FstcError, match="thesis"):
        fitted.save(tmp_path)
    assert (tmp_path / "thesis.txt").read_text() == "years of work"


def test_a_damaged_or_newer_model_is_refused(fitted, tmp_path):
    fitted.save(folder := tmp_path / "model")
    (folder / HEAD).write_bytes(b"half")
    with pytest.raises(FstcError, match="damaged"):
        FewShotClassifier.load(folder)
    (folder / MANIFEST).write_text(json.dumps({"format": 99}))
    with pytest.raises(FstcError, match="newer release"):
        FewShotClassifier.load(folder)


@pytest.mark.parametrize(
    ("texts", "labels", "settings", "message"),
    [
        (["a", "b"], ["x", "x"], {}, "at least two classes"),
        (["a", "b"], ["x"], {}, "2 texts and 1 labels"),
        (["a", " "], ["x", "y"], {}, "are empty"),
        (["a", None], ["x", "y"], {}, "position 1 is None"),
        (["a", "b"], ["x", float("nan")], {}, "position 1 is nan"),
        ("ab", ["x", "y"], {}, "as a list"),
        (["a", "b"], ["x", "y"], {"template": "{text}"}, "no {mask}"),
        (["a", "b"], ["x", "y"], {"method": "magic"}, "no method 'magic'"),
        (["a", "b"], ["x", "y"], {"epochs": 0}, "epochs is 0"),
    ],
)
def test_bad_input_says_what_to_do(quick, texts, labels, settings, message):
    with pytest.raises(FstcError, match=message):
        quick.set_params(**settings).fit(texts, labels)


def test_an_explanation_covers_the_text_and_adds_up_to_the_score(fitted):
    why = fitted.explain(UNSEEN[0])
    assert why.label == fitted.predict(UNSEEN[:1])[0]
    assert "".join(piece for piece, _ in why.pieces) == UNSEEN[0]
    score = fitted.model_.scores(UNSEEN[:1]).max()
    assert sum(part for _, part in why.label_words) == pytest.approx(score, abs=1e-3)

    def log_odds(text):
        chance = fitted.predict_proba([text]).T[list(fitted.classes_).index(why.label), 0]
        return np.log(chance / (1 - chance))

    first, effect = why.pieces[0]
    expected = log_odds(UNSEEN[0]) - log_odds(UNSEEN[0].removeprefix(first))
    assert effect == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "code",
    [
        "from fstc_core import FewShotClassifier",
        "from fstc_core.cli import main; main(['fit', '--help'], standalone_mode=False)",
        "import app, fstc_core.project.sample",
    ],
)
def test_starting_does_not_import_torch(code):
    check = f"{code}; import sys; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True).returncode == 0
