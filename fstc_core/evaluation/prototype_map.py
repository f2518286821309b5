"""A CPCL model's examples, pool and prototypes, laid flat for a chart."""

from typing import Any

import torch
from sklearn.decomposition import PCA

from fstc_core.cpcl.model import CpclModel
from fstc_core.task import Task

_CHARACTERS_KEPT = 300


def prototype_map(model: CpclModel, task: Task) -> dict[str, Any]:
    """Points on the plane along which they spread most. A pool text has its predicted class."""
    layout = model.layout
    assert layout is not None, "only a model that has just been fitted knows its texts"
    groups = [layout.examples, layout.pool, model.prototypes]
    flat = PCA(2, random_state=0).fit_transform(torch.cat(groups).numpy())
    examples, pool, prototypes = torch.tensor(flat).split(list(map(len, groups)))

    def points(places: torch.Tensor, texts: Any, labels: Any) -> list[dict[str, Any]]:
        return [
            {"x": x, "y": y, "text": text[:_CHARACTERS_KEPT], "label": label}
            for (x, y), text, label in zip(places.tolist(), texts, labels, strict=False)
        ]

    weighted = zip(points(examples, task.texts, task.labels), layout.weights.tolist(), strict=True)
    return {
        "classes": task.names,
        "examples": [point | {"weight": weight} for point, weight in weighted],
        "pool": points(pool, task.pool, (layout.pool @ model.prototypes.T).argmax(1).tolist()),
        "prototypes": points(prototypes, task.names, range(len(task.names))),
    }
