from types import SimpleNamespace

import pytest
import torch

from fstc_core import FstcError
from fstc_core.lm.device import BASE_BACKBONE, LARGE_BACKBONE, TokenBudget, pick_device


@pytest.fixture
def machine(monkeypatch):
    def build(cuda=0, mps=0, flags=()):
        gpu = SimpleNamespace(name="A card", total_memory=cuda)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(cuda))
        monkeypatch.setattr(torch.cuda, "get_device_properties", lambda: gpu)
        monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: True)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: bool(mps))
        monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: mps)
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(flags, True))

    return build


@pytest.mark.parametrize(
    ("hardware", "description", "backbone"),
    [
        ({"cuda": 24e9, "mps": 24e9}, "A card (CUDA), bfloat16", LARGE_BACKBONE),
        ({"cuda": 6e9}, "A card (CUDA), bfloat16", BASE_BACKBONE),
        ({"mps": 24e9}, "Apple GPU (MPS), float32", LARGE_BACKBONE),
        ({"flags": ["avx512_bf16"]}, "CPU, bfloat16", BASE_BACKBONE),
        ({"flags": ["avx2"]}, "CPU, float32", BASE_BACKBONE),
    ],
)
def test_cuda_then_mps_then_the_cpu(machine, hardware, description, backbone):
    machine(**hardware)
    assert (str(pick_device()), pick_device().default_backbone) == (description, backbone)


def test_a_missing_device_is_refused(machine):
    machine()
    with pytest.raises(FstcError, match=r"'cuda' is not available.*auto, cpu"):
        pick_device("cuda")


def test_only_a_lack_of_memory_is_retried():
    budget = TokenBudget(pick_device("cpu"))

    def work():
        if budget.tokens > 300:
            raise RuntimeError("MPS backend out of memory")
        raise RuntimeError("something else")

    with pytest.raises(RuntimeError, match="something else"):
        budget.retry(work)
    assert budget.tokens == 256
