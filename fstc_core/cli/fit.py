"""The command that makes a model."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from fstc_core import model_folder
from fstc_core.cli import options
from fstc_core.errors import FstcError, listed
from fstc_core.settings import CPCL_ENCODER, METHOD_NAMES, METHODS, Training
from fstc_core.task import CONCEPT_FORMS, Task, pool_sample

_OWN_OPTIONS = {
    "amlda": ("epochs", "augment", "adversarial"),
    "cpcl": ("source_tasks", "episodes", "concept", "prompts"),
}


@click.command()
@click.argument("train", type=options.PATH, required=False)
@click.option(
    "--out", type=options.PATH, required=True, metavar="MODEL", help="The folder to save it in."
)
@click.option("--method", type=click.Choice(METHODS), default=METHODS[0], show_default=True)
@click.option(
    "--unlabelled", type=options.PATH, metavar="POOL", help="A file of texts to learn from too."
)
@click.option(
    "--classes",
    metavar="A,B,...",
    help="Every class, those without examples too. Any other label is an error.",
)
@click.option(
    "--model", metavar="NAME_OR_FOLDER", help="A masked language model. By default RoBERTa."
)
@click.option("--encoder", metavar="NAME_OR_FOLDER", help="A sentence encoder, in place of ours.")
@click.option(
    "--template", help='Such as "{text} It was {mask}." By default the one that fits best.'
)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--epochs", type=click.IntRange(1), help="AMLDA: by default 5, and fewer with many examples."
)
@click.option(
    "--augment/--no-augment", default=Training.augment, help="AMLDA: add generated examples."
)
@click.option(
    "--adversarial/--no-adversarial",
    default=Training.adversarial,
    help="AMLDA: adversarial training.",
)
@click.option(
    "--source-tasks",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="CPCL: labelled files of other tasks, to train on in place of TRAIN.",
)
@click.option("--episodes", type=click.IntRange(0), help="CPCL: by default more with more texts.")
@click.option(
    "--concept", type=click.Choice(CONCEPT_FORMS), help="CPCL: how a class is put into words."
)
@click.option(
    "--prompt", "prompts", multiple=True, help='CPCL: such as "It is {label}." Give one or more.'
)
@options.device
@options.text_column
@options.label_column
def fit(
    train: Path | None,
    out: Path,
    unlabelled: Path | None,
    classes: str | None,
    source_tasks: Path | None,
    text_column: str | None,
    label_column: str | None,
    **settings: Any,
) -> None:
    """Learn from TRAIN: a file of labelled texts, or a project with all its choices.

    Leave TRAIN out to learn from --classes alone.

    Example: fstc fit examples.csv --unlabelled tickets.csv --out model
    """
    from fstc_core.classifier import FewShotClassifier
    from fstc_core.project.store import Project

    _refuse_idle_options(settings["method"])
    model_folder.check_destination(out)
    settings["prompts"] = settings["prompts"] or None
    cache = None
    if train and train.is_dir():
        if classes:
            raise FstcError("A project has its own classes. Leave out --classes.")
        with Project(train) as project:
            task, cache = project.task(), project.cache_file
            if not settings["model"] and project.settings.backbone:
                settings["model"] = project.settings.backbone
                if settings["method"] == "cpcl":
                    settings["encoder"] = settings["encoder"] or CPCL_ENCODER
    else:
        names = [name.strip() for name in (classes or "").split(",") if name.strip()]
        task = _file_task(train, names, text_column, label_column)
    if unlabelled:
        texts = _pool_texts(unlabelled, text_column)
        task = replace(task, pool=pool_sample([*task.pool, *texts], task.texts))
    if source_tasks:
        task = replace(task, sources=_sources(source_tasks, text_column, label_column))

    classifier = FewShotClassifier(**settings).fit_task(task, cache=cache)
    classifier.save(out)

    from fstc_core.lm.device import pick_device

    pool = f" and {len(task.pool):,} unlabelled texts" if task.pool else ""
    click.echo(
        f"Saved {out}: {len(task.classes)} classes from {len(task.examples):,} examples{pool}.\n"
        f"Method: {METHOD_NAMES[classifier.method]}, on {pick_device(classifier.device)}\n"
        f"Built on: {', '.join(classifier.networks_)}"
    )
    if bare := [name for name, count in zip(task.names, task.counts, strict=True) if not count]:
        click.echo(f"With no examples: {listed(bare)}")
    if classifier.template_:
        click.echo(f"Template: {classifier.template_}")


def _refuse_idle_options(method: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        for owner, names in _OWN_OPTIONS.items():
            if option.name in names and owner != method and source is ParameterSource.COMMANDLINE:
                flags = "/".join([*option.opts, *option.secondary_opts])
                raise FstcError(f"{flags} works only with --method {owner}. Add that, or drop it.")


def _file_task(
    file: Path | None, names: list[str], text_column: str | None, label_column: str | None
) -> Task:
    from fstc_core.files.read import read_table
    from fstc_core.inputs import task_of

    if file is None:
        if not names:
            raise FstcError("Give a file of labelled texts, or name the classes with --classes.")
        return task_of([], [], names)[0]
    table = read_table(file, text_column, label_column)
    texts, labels = (
        table.examples_of(names, text_column, label_column)
        if names
        else table.examples(text_column, label_column)
    )
    if skipped := len(table.rows) - len(texts):
        click.echo(f"Left out {skipped:,} rows of {file} that lack a text or a label.", err=True)
    return task_of(texts, labels, names or None)[0]


def _pool_texts(file: Path, text_column: str | None) -> list[str]:
    from fstc_core.files.read import read_table

    table = read_table(file, text_column)
    return table.texts(table.text_column(text_column))


def _sources(folder: Path, text_column: str | None, label_column: str | None) -> tuple[Task, ...]:
    from fstc_core.files.read import READABLE

    files = [
        file
        for file in sorted(folder.iterdir())
        if file.suffix[1:].lower() in READABLE and not file.name.startswith((".", "~$"))
    ]
    if not files:
        raise FstcError(f"{folder} holds no tables. Put one labelled file in it for each task.")
    sources = [_file_task(file, [], text_column, label_column) for file in files]
    if lone := [f.name for f, task in zip(files, sources, strict=True) if len(task.classes) < 2]:
        raise FstcError(f"A source task needs two classes, and {listed(lone)} has fewer.")
    return tuple(sources)
