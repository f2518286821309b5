"""What a CPCL run's prototypes are made of."""

from typing import Any

import streamlit as st

from fstc_core import charts
from pages.parts import feedback


def show(points: dict[str, Any]) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        feedback.chart(charts.prototype_map(points), "map")
    if not points["examples"]:
        right.caption("There are no examples, so each prototype comes from its class's prompts.")
        return
    ordered = sorted(points["examples"], key=lambda point: (point["label"], -point["weight"]))
    rows = [
        {"Class": points["classes"][p["label"]], "Weight": p["weight"], "Example": p["text"]}
        for p in ordered
    ]
    right.markdown(
        "**Each example's weight in its prototype**",
        help="CPCL's cross attention gives more weight to the examples that are more like the "
        "unlabelled texts, or without those, more like the other examples.",
    )
    bars = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, width=110)
    right.dataframe(rows, height=400, column_config={"Weight": bars})
