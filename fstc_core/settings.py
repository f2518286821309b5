"""The settings of training. The defaults were chosen on training files; see docs/methods.md."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from fstc_core.errors import FstcError

METHODS = ("instant", "amlda", "cpcl")
METHOD_NAMES = {"instant": "Instant", "amlda": "AMLDA", "cpcl": "CPCL"}
SMALL_ENCODER = "intfloat/e5-small-v2"
BASE_ENCODER = "sentence-transformers/all-mpnet-base-v2"
CPCL_ENCODER = SMALL_ENCODER
DEVICES = ("auto", "cpu", "cuda", "mps")
EPSILON_FORMS = ("bounded", "printed")

_MOST_EPOCHS = 5
_EXAMPLES_TO_SEE = 200


def check_count(name: str, value: object, *, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise FstcError(f"{name} is {value!r}. Make it a whole number, {least} or more.")


@dataclass(frozen=True)
class Training:
    """AMLDA's settings."""

    epochs: int | None = None  # None: fewer as the examples grow in number
    learning_rate: float = 2.5e-5
    batch_size: int = 10
    augment: bool = True
    augmented_weight: float = 0.25
    adversarial: bool = True
    adversarial_weight: float = 1.0  # λ in Eq 15
    epsilon: float = 1.0  # ε_base in Eq 13
    epsilon_form: str = "bounded"

    def __post_init__(self) -> None:
        for name in ("batch_size", "epochs") if self.epochs is not None else ("batch_size",):
            check_count(name, getattr(self, name), least=1)
        for name in ("learning_rate", "augmented_weight", "adversarial_weight", "epsilon"):
            if (
                not isinstance(value := getattr(self, name), Real)
                or not 0 <= float(value) < math.inf
            ):
                raise FstcError(f"{name} is {value!r}. Make it a number, 0 or more.")
        if self.epsilon_form not in EPSILON_FORMS:
            raise FstcError(
                f"epsilon_form is {self.epsilon_form!r}. Make it 'bounded' or 'printed'."
            )

    def epochs_for(self, examples: int) -> int:
        return self.epochs or min(_MOST_EPOCHS, math.ceil(_EXAMPLES_TO_SEE / examples))
