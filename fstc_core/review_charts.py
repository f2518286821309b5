"""The figures of the Review page. Every estimate is drawn with its interval."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from fstc_core import charts
from fstc_core.charts import BLUE, GREY, ORANGE, class_colour, laid_out, plain, ticks
from fstc_core.evaluation.advice import CurvePoint
from fstc_core.evaluation.intervals import Estimate, proportion


def _whiskers(estimates: Sequence[Estimate], colour: str = GREY) -> dict[str, Any]:
    return {
        "array": [each.high - each.value for each in estimates],
        "arrayminus": [each.value - each.low for each in estimates],
        "color": colour,
        "thickness": 1.5,
    }


def learning_curve(curve: Sequence[CurvePoint], basis: str) -> go.Figure:
    estimates = [proportion(sum(point.right), len(point.right)) for point in curve]
    sizes = [point.examples for point in curve]
    line = go.Scatter(
        x=sizes, y=[e.value for e in estimates], error_y=_whiskers(estimates), line_color=BLUE
    )
    title = f"The instant model's learning curve, on {len(curve[0].right):,} {basis}"
    figure = laid_out(go.Figure(line), title, "Examples learned from", "Accuracy", 260)
    figure.update_layout(margin_t=40).update_xaxes(tickvals=sizes)
    return figure.update_yaxes(tickformat=".0%")


def threshold_curves(
    steps: Sequence[float],
    coverage: Sequence[float],
    accuracies: Sequence[Estimate | None],
    chosen: float,
) -> go.Figure:
    known = [each for each in accuracies if each]
    around = [*steps[: len(known)], *reversed(steps[: len(known)])]
    figure = go.Figure()
    figure.add_scatter(
        x=around,
        y=[*(each.low for each in known), *(each.high for each in reversed(known))],
        fill="toself",
        fillcolor="rgba(0,114,178,0.15)",
        mode="none",
        hoverinfo="skip",
        showlegend=False,
    )
    figure.add_scatter(x=steps, y=[e.value for e in known], name="Got right", line_color=BLUE)
    figure.add_scatter(x=steps, y=coverage, name="Sorted", line_color=ORANGE)
    figure.add_vline(chosen, line_dash="dot", line_color=GREY)
    laid_out(figure, "What each threshold gives", "Threshold", "Share of texts", 340)
    return figure.update_xaxes(tickformat=".0%").update_yaxes(tickformat=".0%", range=[0, 1.03])


def share_bars(names: Sequence[str], shares: Sequence[Estimate]) -> go.Figure:
    values = {name: share.value for name, share in zip(names, shares, strict=True)}
    figure = charts.class_bars(values, "Each class's share of all rows", "Share", ".1%")
    figure.update_traces(error_x=_whiskers(shares), texttemplate=None)
    worded = [f"{plain(name)}  {share}" for name, share in zip(names, shares, strict=True)]
    figure.update_yaxes(ticktext=worded).update_layout(margin_t=40)
    return figure.update_xaxes(showticklabels=True, tickformat=".0%")


def shares_by_group(
    names: Sequence[str],
    labels: Sequence[int],
    groups: Mapping[str, Sequence[Estimate]],
    column: str,
) -> go.Figure:
    figure = go.Figure()
    for place, label in enumerate(labels):
        own = [shares[label] for shares in groups.values()]
        figure.add_bar(
            y=[share.value for share in own],
            error_y=_whiskers(own) | {"width": 0},
            name=plain(names[label]),
            marker_color=class_colour(place),  # many classes would share their own colours
            hovertemplate="%{y:.1%}",
        )
    laid_out(figure, "Shares in each group", plain(column), "Share of the group's rows", 400)
    legend = {"orientation": "v", "x": 1, "y": 1, "yanchor": "top"}
    figure.update_layout(legend=legend, showlegend=True, margin_t=40)
    return figure.update_xaxes(**ticks(list(groups))).update_yaxes(tickformat=".0%")
