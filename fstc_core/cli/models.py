"""The commands that use and inspect a model."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from fstc_core import model_folder
from fstc_core.cli import options
from fstc_core.errors import FstcError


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
    if manifest["words"] is None:
        raise FstcError(
            f"{model} classifies by sentence vectors alone, so it has no label words. "
            "A model made with --method amlda always has them."
        )
    by_class = dict(zip(map(str, manifest["classes"]), manifest["words"], strict=True))
    if as_json:
        click.echo(json.dumps(by_class))
        return
    for name, label_words in by_class.items():
        click.echo(f"{name}: {', '.join(word['word'] for word in label_words)}")
