"""Few-shot text classification: a classifier from class names and a handful of examples."""

from typing import TYPE_CHECKING, Any

from fstc_core.errors import FstcError

if TYPE_CHECKING:
    from fstc_core.classifier import FewShotClassifier

__all__ = ["FewShotClassifier", "FstcError"]


def __getattr__(name: str) -> Any:
    # scikit-learn takes a second to import, which `fstc --help` should not pay.
    if name == "FewShotClassifier":
        from fstc_core.classifier import FewShotClassifier

        return FewShotClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
