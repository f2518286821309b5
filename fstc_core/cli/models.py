"""The commands that make, use and inspect a model."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from fstc_core import model_folder
from fstc_core.cli import options
from fstc_core.errors import FstcError, listed
from fstc_core.settings import METHODS, Training


@click.command()
@click.argument("train", type=options.PATH)
@click.option(
    "--out", type=options.PATH, required=True, metavar="MODEL", help="The folder to save it in."
)
@click.option("--method", type=click.Choice(METHODS), default=METHODS[0], show_default=True)
@click.option(
    "--classes", metavar="A,B,...", help="The classes to expect. Any other label is an error."
)
@click.option(
    "--model", metavar="NAME_OR_FOLDER", help="A masked language model. By default RoBERTa."
)
@click.option(
    "--template", help='Such as "{text} It was {mask}." By default the one that fits best.'
)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--epochs", type=click.IntRange(1), help="By default 5, and fewer with many examples."
)
@click.option(
    "--augment/--no-augment", default=Training.augment, help="Train on generated examples too."
)
@click.option(
    "--adversarial/--no-adversarial", default=Training.adversarial, help="Adversarial training."
)
@options.device
@options.text_column
@options.label_column
def fit(
    train: Path,
    out: Path,
    classes: str | None,
    text_column: str | None,
    label_column: str | None,
    **settings: Any,
) -> None:
    """Train on TRAIN: a file of labelled texts, or a project with all its choices.

    Example: fstc fit examples.csv --out model
    """
    from fstc_core.classifier import FewShotClassifier
    from fstc_core.files.read import read_table
    from fstc_core.project.store import Project

    model_folder.check_destination(out)
    if train.is_dir():
        if classes:
            raise FstcError("A project has its own classes. Leave out --classes.")
        with Project(train) as project:
            task, cache = project.task(), project.cache_file
            settings["model"] = settings["model"] or project.settings.backbone
        classifier = FewShotClassifier(**settings).fit_task(task, cache=cache)
        count = len(task.examples)
    else:
        table = read_table(train, text_column, label_column)
        if expected := [name.strip() for name in (classes or "").split(",") if name.strip()]:
            texts, labels = table.examples_of(expected, text_column, label_column)
            if empty := [name for name in expected if name not in labels]:
                raise FstcError(
                    f"{train} has no examples for {listed(empty)}. Add some, or drop the class."
                )
        else:
            texts, labels = table.examples(text_column, label_column)
        if skipped := len(table.rows) - len(texts):
            click.echo(f"Left out {skipped:,} rows that lack a text or a label.", err=True)
        classifier = FewShotClassifier(**settings).fit(texts, labels)
        count = len(texts)
    classifier.save(out)
    click.echo(
        f"Saved {out}: {len(classifier.classes_)} classes from {count:,} examples.\n"
        f"Template: {classifier.template_}\n"
        f"Backbone: {classifier.backbone_['name']}, trained on {classifier.model_.lm.device}"
    )


@click.command()
@click.argument("model", type=options.PATH)
@click.argument("texts", type=options.PATH)
@options.table_out
@options.device
@options.text_column
@click.option(
    "--label-column", metavar="NAME", help="A column of labels. It is copied like any other."
)
def predict(
    model: Path,
    texts: Path,
    out: Path,
    device: str,
    text_column: str | None,
    label_column: str | None,
) -> None:
    """Copy every row of TEXTS, adding predicted_label and confidence.

    Example: fstc predict model tickets.xlsx --out sorted.xlsx
    """
    from fstc_core.classifier import FewShotClassifier
    from fstc_core.files.predictions import with_predictions
    from fstc_core.files.read import read_table
    from fstc_core.files.write import check_destination, write_table

    check_destination(out, texts)
    table = read_table(texts, text_column, label_column)
    column = table.texts(table.text_column(text_column, label_column))
    answers = FewShotClassifier.load(model, device=device).answer(column)
    write_table(with_predictions(table, answers), out)
    click.echo(f"Wrote {len(answers):,} rows to {out}.")


@click.command()
@click.argument("model", type=options.PATH)
@click.argument("test", type=options.PATH)
@options.as_json
@options.device
@options.text_column
@options.label_column
def evaluate(
    model: Path,
    test: Path,
    as_json: bool,
    device: str,
    text_column: str | None,
    label_column: str | None,
) -> None:
    """Score MODEL on TEST, a file of labelled texts that it was not trained on.

    Example: fstc evaluate model test.csv --json
    """
    from fstc_core.classifier import FewShotClassifier
    from fstc_core.evaluation.scores import score
    from fstc_core.files.read import read_table
    from fstc_core.files.table import cell_text

    names = [cell_text(name) for name in model_folder.read_manifest(model)["classes"]]
    table = read_table(test, text_column, label_column)
    texts, labels = table.examples_of(names, text_column, label_column)
    predicted = FewShotClassifier.load(model, device=device).predict_proba(texts).argmax(1)
    scores = score([names.index(label) for label in labels], predicted.tolist(), names)
    if as_json:
        click.echo(json.dumps(asdict(scores)))
    else:
        click.echo(
            f"Accuracy {scores.accuracy:.1%}, macro-F1 {scores.macro_f1:.1%}, "
            f"on {scores.texts:,} texts."
        )


@click.command()
@click.argument("model", type=options.PATH)
@options.as_json
def words(model: Path, as_json: bool) -> None:
    """List each class's label words, highest BMI first.

    Example: fstc words model
    """
    manifest = model_folder.read_manifest(model)
    by_class = dict(zip(map(str, manifest["classes"]), manifest["words"], strict=True))
    if as_json:
        click.echo(json.dumps(by_class))
        return
    for name, label_words in by_class.items():
        click.echo(f"{name}: {', '.join(word['word'] for word in label_words)}")
