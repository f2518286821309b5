"""One run's live charts, and all runs side by side."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fstc_core import charts
from fstc_core.evaluation.holdout import Basis
from fstc_core.project.jobs import Status
from fstc_core.project.runs import Run, Runs
from fstc_core.settings import METHOD_NAMES
from pages.parts import feedback
from pages.parts.markup import literal

_CAVEATS = {
    Basis.TEST_FILE: "Scored on the project's test file, less any text that is also an example.",
    Basis.HELD_OUT: "Scored by a model trained without these examples. "
    "The saved model then learned from all of them.",
    Basis.TRAINING: "There are too few examples to hold any out, so this is the fit on the "
    "training examples, and says little about new texts. Label three or more for each class.",
}
_UNSCORED = "With no examples and no test file, there is nothing to score it on."
_MOST_COMPARED = 6


def show(runs: Runs, run_id: int, *, is_live: bool) -> None:
    @st.fragment(run_every=1 if is_live else None)
    def live() -> None:
        if is_live and not any(run.job.is_active for run in runs.all()):
            st.rerun()
        with feedback.errors_shown():
            _run(runs, runs.get(run_id))

    live()


def _run(runs: Runs, run: Run) -> None:
    job, outcome = run.job, run.job.outcome
    steps, epochs = runs.jobs.events(job.id, "step"), runs.jobs.events(job.id, "epoch")
    with st.container():
        feedback.job_status(runs.jobs, job)
        if not job.is_active:
            _summary(runs, run)
        if "basis" in outcome:
            is_scored = outcome["examples"] or outcome["basis"] != Basis.TRAINING
            caveat = _CAVEATS[outcome["basis"]] if is_scored else _UNSCORED
            st.caption(f"On {literal(outcome['device'])}. {caveat}")
        if steps and steps[-1]["ran_out_of_memory"]:
            st.caption(
                "Memory ran short, so each step is read in smaller batches. The result is the same."
            )
    left, right = st.columns(2, gap="large")
    if job.is_active or epochs or steps or outcome.get("signals"):
        _charts(run, steps, epochs, left, right)
    for points in runs.jobs.events(job.id, "map"):
        with left:
            feedback.chart(charts.prototype_map(points), "map")
        _weights(points)


def _weights(points: dict[str, Any]) -> None:
    if not points["examples"]:
        return
    ordered = sorted(points["examples"], key=lambda point: (point["label"], -point["weight"]))
    rows = [
        {"Class": points["classes"][p["label"]], "Weight": p["weight"], "Example": p["text"]}
        for p in ordered
    ]
    st.markdown(
        "**Each example's weight in its prototype**",
        help="CPCL's cross attention gives more weight to the examples that are more like the "
        "unlabelled texts, or without those, more like the other examples.",
    )
    bars = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, width=130)
    st.dataframe(rows, height=250, column_config={"Weight": bars})


def _charts(
    run: Run,
    steps: list[dict[str, Any]],
    epochs: list[dict[str, Any]],
    left: DeltaGenerator,
    right: DeltaGenerator,
) -> None:
    job, outcome = run.job, run.job.outcome
    if run.method == "instant":
        if signals := outcome.get("signals"):
            with left:
                title, unit = "What this model relies on", "Share of its scores"
                feedback.chart(charts.ranked_bars(list(signals.items()), title, unit), "signals")
    else:
        with left:
            feedback.chart(charts.loss_curves(steps), "loss")
            if run.method == "amlda" and job.request.get("adversarial", True):
                feedback.chart(charts.epsilon_spread(steps), "epsilon")
        with right:
            feedback.chart(charts.score_curves(epochs, outcome.get("basis", "")), "scores")
    if epochs:
        with right:
            _confusion(epochs, f"epoch {job.id}")


def _confusion(epochs: list[dict[str, Any]], key: str) -> None:
    place = st.container()
    picked, when = None, ""
    if len(epochs) > 1:
        picked = st.pills("Epoch (the latest unless you pick one)", range(len(epochs)), key=key)
        when = f" after epoch {epochs[-1 if picked is None else picked]['epoch']},"
    epoch = epochs[-1 if picked is None else picked]
    title = f"Confusion{when} on {epoch['scores']['texts']:,} texts"
    with place:
        feedback.chart(
            charts.confusion_matrix(
                epoch["scores"]["confusion"], epoch["scores"]["classes"], title
            ),
            "confusion",
        )


def _summary(runs: Runs, run: Run) -> None:
    outcome, in_use = run.job.outcome, runs.in_use()
    with st.container(horizontal=True, gap="medium"):
        if run.job.status is Status.DONE:
            _metrics(outcome)
            is_used = in_use is not None and in_use.job.id == run.job.id
            if st.button("In use" if is_used else "Use this run", disabled=is_used):
                runs.use(run.job.id)
                feedback.done(f"{run.name} is now in use.")
        if st.popover("Delete run", type="tertiary").button(
            f"Yes, delete {run.name} and its model"
        ):
            runs.jobs.delete(run.job.id)
            feedback.done(f"Deleted {run.name}.", clear="run")
    if run.job.status is Status.DONE and run.job.id in runs.out_of_date():
        st.warning(
            "Out of date: the project has changed since this run. It still works as it was trained."
        )


def _metrics(outcome: dict[str, Any]) -> None:
    if not (scores := outcome.get("scores")):
        return
    for title, field in (("Accuracy", "accuracy"), ("Macro-F1", "macro_f1")):
        beside = outcome.get("instant", {}).get(field)
        st.metric(
            title,
            f"{scores[field]:.1%}",
            None if beside is None else f"Instant model: {beside:.1%}",
            delta_color="off",
            delta_arrow="off",
            width="content",
        )
    st.metric("Measured on", f"{scores['texts']:,} {outcome['basis']}")


def comparison(runs: Runs) -> None:
    history, in_use, stale = runs.all(), runs.in_use(), runs.out_of_date()

    def row(run: Run) -> dict[str, Any]:
        job, scores = run.job, run.job.outcome.get("scores", {})
        state = "in use" if in_use and in_use.job.id == job.id else job.status
        return {
            "Run": job.id,
            "State": f"{state}, out of date" if job.id in stale else str(state),
            "Method": METHOD_NAMES[run.method],
            "Accuracy": scores.get("accuracy"),
            "Instant's accuracy": job.outcome.get("instant", {}).get("accuracy"),
            "Macro-F1": scores.get("macro_f1"),
            "Measured on": f"{scores['texts']:,} {job.outcome['basis']}" if scores else "",
            "Examples": job.outcome.get("examples"),
            "Changed settings": ", ".join(
                f"{name} {value}" for name, value in run.changed_settings.items()
            ),
            "Template": job.outcome.get("template"),
            "Language model": job.outcome.get("backbone"),
            "Took": feedback.duration(job.outcome["seconds"]) if "seconds" in job.outcome else "",
        }

    st.subheader("All runs", anchor=False)
    percent = st.column_config.NumberColumn(format="percent")
    st.dataframe(
        list(map(row, history)),
        hide_index=True,
        column_config={"Accuracy": percent, "Instant's accuracy": percent, "Macro-F1": percent},
        placeholder="",
    )
    finished = [
        run for run in history if run.job.status is Status.DONE and "scores" in run.job.outcome
    ][:_MOST_COMPARED]
    if len(finished) > 1:
        feedback.chart(
            charts.run_comparison(
                {run.name: runs.jobs.events(run.job.id, "epoch") for run in finished}
            ),
            "runs",
        )
