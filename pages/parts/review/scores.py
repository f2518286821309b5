"""How good a model is, with intervals, a learning curve and advice."""

import streamlit as st

from fstc_core import review_charts
from fstc_core.evaluation.advice import advice
from fstc_core.evaluation.holdout import Basis
from fstc_core.evaluation.intervals import Estimate, quality
from fstc_core.evaluation.judged import Judged, confusion
from fstc_core.project import evidence
from fstc_core.project.spot_check import spot_check
from fstc_core.project.store import Project
from pages.parts import feedback, navigation
from pages.parts.markup import literal

_TEXTS_PER_CLASS = 5
CAVEATS = {
    Basis.SPOT_CHECK: "They are drawn at random, so this holds for the texts left to the model.",
    Basis.TEST_FILE: "This holds as far as the test file is like your other texts.",
    Basis.HELD_OUT: "Each is scored by a model fitted without it. But examples are picked for "
    "being typical or hard, so the score is biased. A spot check gives a fair one.",
}


def nothing_scored() -> None:
    st.info("There is no score yet. It needs a spot check, a test file or a few examples a class.")


def show(project: Project, basis: Basis, judged: list[Judged]) -> None:
    names, counts = project.classes.names(), project.examples.counts()
    matrix = confusion(judged, list(names))
    found = quality(matrix) if judged else None
    if found:
        with st.container(horizontal=True, gap="large"):
            _metric("Accuracy", found.accuracy, ".0%", "The share of texts that it gets right.")
            _metric("Macro-F1", found.macro_f1, ".0%", "A score in which every class counts alike.")
            if found.kappa:
                hint = "Cohen's kappa between you and the model: 0 is chance, and 1 is perfect."
                _metric("Agreement (kappa)", found.kappa, ".2f", hint)
        if len(judged) < _TEXTS_PER_CLASS * len(names):
            st.caption("With so few scored texts a class, macro-F1 and its interval are rough.")
        st.caption(f"On {len(judged):,} {basis}, with 90% intervals. {CAVEATS[basis]}")
    else:
        nothing_scored()
    _check_state(project, basis)

    curve_basis, curve = evidence.learning_curve(project)
    left, right = st.columns(2, gap="large")
    if said := advice(list(names.values()), list(counts.values()), matrix, curve):
        left.markdown("\n".join(["**What to do next**\n", *(f"- {literal(s)}" for s in said)]))
    if len(curve) > 1:
        with right:
            feedback.chart(review_charts.learning_curve(curve, curve_basis), "curve")
    if found:
        hints = {
            "Precision": "Of the texts that the model gives this class, the share that are in it.",
            "Recall": "Of the texts in this class, the share that the model finds.",
        }
        st.dataframe(
            {
                "Class": list(names.values()),
                "Examples": list(counts.values()),
                "Scored texts": list(map(sum, matrix)),
                "Precision": [str(each or "") for each in found.precision],
                "Recall": [str(each or "") for each in found.recall],
            },
            column_config={name: st.column_config.TextColumn(help=h) for name, h in hints.items()},
            alt="Each class's precision and recall",
        )


def _metric(title: str, estimate: Estimate, form: str, hint: str) -> None:
    st.metric(
        title,
        f"{estimate.value:{form}}",
        f"{estimate.low:{form}} to {estimate.high:{form}}",
        delta_color="off",
        delta_arrow="off",
        help=hint,
        width="content",
    )


def _check_state(project: Project, basis: Basis) -> None:
    check = spot_check(project)
    if basis is Basis.SPOT_CHECK and check.skipped:
        st.caption(
            f"You skipped {check.skipped:,}. If those are the hard ones, the score is too high."
        )
    if check.missing:
        st.warning(f"The pool has changed. Check {check.missing:,} more to stand for all of it.")
    if check.missing or basis is Basis.HELD_OUT or not check.rows:
        st.button(
            "Do a spot check",
            type="primary",
            on_click=navigation.open_tab,
            args=("Review", "Spot check"),
        )
