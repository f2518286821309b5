"""Where a model runs, in what precision and in what size of batch."""

from collections.abc import Callable
from dataclasses import dataclass

import torch

from fstc_core.errors import FstcError

BASE_BACKBONE = "FacebookAI/roberta-base"
LARGE_BACKBONE = "FacebookAI/roberta-large"
# Training roberta-large holds 6 GB of weights, gradients and optimiser state, then activations.
_BYTES_FOR_LARGE = 11e9


@dataclass(frozen=True)
class Device:
    name: str  # as torch knows it
    description: str
    dtype: torch.dtype
    batch_tokens: int
    training_padding: int  # the most tokens of padding in a batch
    reading_padding: int
    memory: int = 0  # bytes on a GPU

    @property
    def default_backbone(self) -> str:
        return LARGE_BACKBONE if self.memory >= _BYTES_FOR_LARGE else BASE_BACKBONE

    def __str__(self) -> str:
        return f"{self.description}, {str(self.dtype).removeprefix('torch.')}"


def pick_device(wanted: str = "auto") -> Device:
    """CUDA, then Apple's MPS, then the CPU; bfloat16 wherever the hardware has it."""
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    usable = [name for name, present in available.items() if present]
    name = usable[0] if wanted == "auto" else wanted
    if name not in usable:
        raise FstcError(
            f"The device {wanted!r} is not available here. Choose from: auto, {', '.join(usable)}."
        )
    if name == "cuda":
        gpu = torch.cuda.get_device_properties()
        dtype = _precision(torch.cuda.is_bf16_supported(including_emulation=False))
        return Device(name, f"{gpu.name} (CUDA)", dtype, 16384, 4096, 4096, gpu.total_memory)
    if name == "mps":
        memory = torch.mps.recommended_max_memory()
        return Device(name, "Apple GPU (MPS)", torch.float32, 4096, 512, 512, memory)
    # Emulated bfloat16 is much slower than float32.
    flags = torch.cpu.get_capabilities()
    dtype = _precision(bool(flags.get("avx512_bf16") or flags.get("amx_bf16")))
    # Batches of about a thousand tokens stay in the CPU's cache; larger ones are slower.
    # Padding would let a text's neighbours move its scores, by bfloat16's coarse rounding.
    return Device(name, "CPU", dtype, 1024, 96, 0)


def _precision(has_bfloat16: bool) -> torch.dtype:
    return torch.bfloat16 if has_bfloat16 else torch.float32


class TokenBudget:
    """The most tokens in a batch. It halves whenever the device runs out of memory."""

    def __init__(self, device: Device) -> None:
        self.tokens = device.batch_tokens
        self._device = device

    def retry[T](self, work: Callable[[], T]) -> T:
        """Run `work`, which batches by `self.tokens` and can start over, until it fits."""
        while True:
            try:
                return work()
            except RuntimeError as error:
                # MPS raises a plain RuntimeError, where CUDA has a class of its own.
                if not isinstance(error, torch.OutOfMemoryError) and "out of memory" not in str(
                    error
                ):
                    raise
            # Outside the handler, whose traceback would keep the failed batch's tensors alive.
            if self.tokens == 1:
                raise FstcError(
                    f"{self._device.description} ran out of memory, even with the smallest batch. "
                    "Close other programs, choose a smaller backbone, or use the CPU."
                )
            self.tokens //= 2
            if self._device.name != "cpu":
                getattr(torch, self._device.name).empty_cache()
