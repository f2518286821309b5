"""Plotly figures from plain data. Plotly reads HTML in labels, so users' text is escaped here."""

import html
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, GREY = PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7"),
    *("#56B4E9", "#D55E00", "#F0E442", "#999999"),
)
_ORIGINS = {"found": ("Found", BLUE), "name": ("Class name", GREEN), "pinned": ("Pinned", ORANGE)}
_MOST_CELLS_WITH_NUMBERS = 20


def class_colour(label: int) -> str:
    return PALETTE[label % len(PALETTE)]


def plain(text: str, most: int = 32) -> str:
    return html.escape(text if len(text) <= most else f"{text[: most - 1]}…", quote=False)


def ticks(names: Sequence[str]) -> dict[str, Any]:
    """By position, so that a name such as "1" is not taken for a number."""
    return {"tickvals": list(range(len(names))), "ticktext": [plain(name) for name in names]}


def laid_out(figure: go.Figure, title: str, x: str, y: str = "", height: int = 300) -> go.Figure:
    figure.update_layout(
        title={
            "text": title,
            "font_size": 15,
            "y": 1,
            "yref": "container",
            "yanchor": "top",
            "pad_t": 12,
        },
        height=height,
        margin={"l": 0, "r": 10, "t": 64, "b": 0},
        legend={"orientation": "h", "yanchor": "bottom", "y": 1, "x": 0},
    )
    return figure.update_xaxes(title=x).update_yaxes(title=y)


def _bar_chart(bars: list[go.Bar], names: Sequence[str], title: str, unit: str) -> go.Figure:
    figure = laid_out(go.Figure(bars), title, unit, height=120 + 23 * len(names))
    figure.update_traces(orientation="h", hovertemplate="%{x:.3~g}<extra></extra>")
    return figure.update_yaxes(range=[len(names) - 0.4, -0.6], **ticks(names))


def ranked_bars(values: Sequence[tuple[str, float]], title: str, unit: str) -> go.Figure:
    bar = go.Bar(x=[value for _, value in values], y=list(range(len(values))), marker_color=BLUE)
    return _bar_chart([bar], [name for name, _ in values], title, unit)


def class_bars(
    values: Mapping[str, float], title: str, unit: str, number_format: str, most: int | None = None
) -> go.Figure:
    """`values` are in the classes' own order, which gives each its colour. `most` are drawn."""
    items = list(values.items())
    labels = sorted(sorted(range(len(items)), key=lambda label: -items[label][1])[:most])
    values, colours = dict(items[label] for label in labels), list(map(class_colour, labels))
    bar = go.Bar(
        x=list(values.values()),
        y=list(range(len(values))),
        marker_color=colours,
        texttemplate=f"%{{x:{number_format}}}",
        textangle=0,
    )
    return _bar_chart([bar], list(values), title, unit).update_xaxes(showticklabels=False)


def word_bars(words: Sequence[tuple[str, float, str]]) -> go.Figure:
    """Each word with its BMI and its origin."""
    bars = []
    for origin, (legend, colour) in _ORIGINS.items():
        if places := [place for place, word in enumerate(words) if word[2] == origin]:
            bars.append(
                go.Bar(x=[words[p][1] for p in places], y=places, name=legend, marker_color=colour)
            )
    # A pinned word may score nothing, and would then have no bar to show its colour.
    names = [f"{word} (pinned)" if origin == "pinned" else word for word, _, origin in words]
    figure = _bar_chart(bars, names, "Label words in use", "Tie to the class (BMI, log scale)")
    # The first word often scores a hundred times the last.
    figure.update_xaxes(type="log", dtick=1, exponentformat="none")
    return figure.update_layout(barmode="overlay", showlegend=True, height=120 + 19 * len(names))


def k_curves(scores: Sequence[float], k: int) -> go.Figure:
    """The sorted scores on linear and log-log axes, as in Figure 3 of the AMLDA paper."""
    figure, ranks = make_subplots(cols=2, horizontal_spacing=0.2), list(range(1, len(scores) + 1))
    for column in (1, 2):
        for part, name, colour in (
            (slice(k), f"Kept (k = {k})", BLUE),
            (slice(k, None), "Cut", GREY),
        ):
            trace = go.Scatter(
                x=ranks[part], y=scores[part], name=name, line_color=colour, showlegend=column == 1
            )
            figure.add_trace(trace.update(mode="lines+markers", marker_size=4), row=1, col=column)
    laid_out(figure, "Where the list is cut", "Rank", "BMI (nats)", height=270)
    figure.update_xaxes(type="log", dtick=1, title="Rank (log-log)", col=2)
    return figure.update_yaxes(type="log", dtick=1, exponentformat="power", title=None, col=2)


def entropy_histogram(
    approved: Sequence[float], others: Sequence[float], threshold: float
) -> go.Figure:
    bins = {"start": 0, "size": max(*approved, *others, 0.01) / 24}
    figure = go.Figure(
        [
            go.Histogram(x=values, name=name, marker_color=colour, xbins=bins)
            for values, name, colour in (
                (approved, "Approved", BLUE),
                (others, "Not approved", GREY),
            )
        ]
    )
    figure.add_vline(threshold, line_dash="dot", line_color=ORANGE)
    laid_out(
        figure, "How unsure the model is of each candidate", "Entropy (nats)", "Candidates", 280
    )
    return figure.update_layout(barmode="stack", bargap=0.05)


def _lines(x: Sequence[float], series: Mapping[str, Sequence[float]]) -> go.Figure:
    return go.Figure(
        [
            go.Scatter(
                x=x, y=values, name=name, mode="lines+markers", line_color=colour, showlegend=True
            )
            for (name, values), colour in zip(series.items(), PALETTE, strict=False)
        ]
    )


def loss_curves(steps: Sequence[Mapping[str, Any]]) -> go.Figure:
    series = {
        name: [step["parts"][name] for step in steps] for s in steps[:1] for name in s["parts"]
    }
    figure = laid_out(_lines([step["step"] for step in steps], series), "Loss", "Step", "Loss")
    last = steps[0]["steps"] if steps else 1
    return figure.update_xaxes(range=[0.5, last + 0.5], dtick=max(1, last // 8)).update_yaxes(
        rangemode="tozero"
    )


def score_curves(epochs: Sequence[Mapping[str, Any]], basis: str) -> go.Figure:
    series = {
        "Accuracy": [epoch["scores"]["accuracy"] for epoch in epochs],
        "Macro-F1": [epoch["scores"]["macro_f1"] for epoch in epochs],
    }
    title = f"Scores on {epochs[0]['scores']['texts']:,} {basis}" if epochs else "Scores"
    figure = _lines([epoch["epoch"] for epoch in epochs], series)
    laid_out(figure, title, "Epoch (0 is before training)", "Score")
    return figure.update_xaxes(dtick=1).update_yaxes(range=[0, 1.04], tickformat=".0%")


def epsilon_spread(steps: Sequence[Mapping[str, Any]]) -> go.Figure:
    by_epoch: dict[int, list[float]] = defaultdict(list)
    for step in steps:
        by_epoch[step["epoch"]] += step["epsilons"]
    boxes = [
        go.Box(
            y=values,
            x0=epoch,
            marker={"color": BLUE, "size": 3},
            boxpoints="all",
            pointpos=0,
            showlegend=False,
        )
        for epoch, values in by_epoch.items()
    ]
    figure = laid_out(go.Figure(boxes), "How hard examples are pushed", "Epoch", "Push (ε)", 340)
    return figure.update_xaxes(dtick=1)


def confusion_matrix(
    counts: Sequence[Sequence[int]], classes: Sequence[str], title: str
) -> go.Figure:
    heatmap = go.Heatmap(
        z=counts,
        colorscale=[[0, "rgba(0,114,178,0.05)"], [1, BLUE]],
        zmin=0,
        showscale=False,
        xgap=2,
        ygap=2,
        texttemplate="%{z}" if len(classes) <= _MOST_CELLS_WITH_NUMBERS else None,
        hovertemplate="%{z} of %{y} taken for %{x}<extra></extra>",
    )
    height = max(340, 160 + 14 * len(classes))
    figure = laid_out(go.Figure(heatmap), title, "Predicted class", "True class", height)
    figure.update_xaxes(showgrid=False, zeroline=False, **ticks(classes))
    return figure.update_yaxes(
        showgrid=False, zeroline=False, autorange="reversed", **ticks(classes)
    )


def prototype_map(points: Mapping[str, Any]) -> go.Figure:
    """The pool as specks, the examples as dots that grow with their weight, prototypes as stars."""
    largest = max((point["weight"] for point in points["examples"]), default=1)
    markers: dict[str, dict[str, Any]] = {
        "pool": {"size": 5, "opacity": 0.35},
        "examples": {"size": [4 + 12 * (p["weight"] / largest) ** 0.5 for p in points["examples"]]},
        "prototypes": {"size": 20, "symbol": "star", "line": {"width": 1, "color": GREY}},
    }
    figure = go.Figure()
    for kind, marker in markers.items():
        own = points[kind]
        figure.add_scatter(
            x=[point["x"] for point in own],
            y=[point["y"] for point in own],
            text=[plain(point["text"], 32 if kind == "prototypes" else 80) for point in own],
            name=kind.capitalize(),
            mode="markers+text" if kind == "prototypes" else "markers",
            textposition="top center",
            cliponaxis=False,
            hoverinfo="text",
            marker=marker | {"color": [class_colour(point["label"]) for point in own]},
        )
    laid_out(figure, "Texts and prototypes", "First main axis", "Second main axis", 440)
    return figure.update_xaxes(showticklabels=False).update_yaxes(showticklabels=False)


def run_comparison(runs: Mapping[str, Sequence[Mapping[str, Any]]]) -> go.Figure:
    """Each run's accuracy by epoch."""
    figure = go.Figure(
        [
            go.Scatter(
                x=[epoch["epoch"] for epoch in epochs],
                y=[epoch["scores"]["accuracy"] for epoch in epochs],
                name=f"{name} ({epochs[0]['scores']['texts']:,} texts)",
                mode="lines+markers",
                line_color=class_colour(place),
            )
            for place, (name, epochs) in enumerate(runs.items())
        ]
    )
    laid_out(figure, "Runs side by side", "Epoch (0 is before training)", "Accuracy")
    return figure.update_xaxes(dtick=1).update_yaxes(tickformat=".0%")
