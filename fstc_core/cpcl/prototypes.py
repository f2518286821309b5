"""The instance prototype (Eq 11-13), the concept prototype (Eq 17-20) and their join (Eq 21).

Every vector here has length one.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

HIDDEN_WIDTH = 1024
# Relevances are sums of thousands of terms, and their plain softmax is one-hot. As standard scores
# at this sharpness, an example one deviation above its class's mean counts 1.6 times as much.
ATTENTION_SHARPNESS = 0.5


def instance_relevance(support: Tensor, queries: Tensor) -> Tensor:
    """Eq 13: [support, width] and [queries, width] to [support].

    Scaled so that a typical element is about one, where tanh bends.
    """
    scaled = support * support.shape[1]
    return torch.stack([torch.tanh(vector * queries).sum() for vector in scaled])


def attention(relevance: Tensor) -> Tensor:
    """The softmax of Eq 12 and 19."""
    deviations = relevance - relevance.mean()
    spread = (deviations.square().mean() + 1e-8).sqrt()
    return (ATTENTION_SHARPNESS * deviations / spread).softmax(0)


def instance_prototype(support: Tensor, queries: Tensor) -> tuple[Tensor, Tensor]:
    """Eq 11 for one class, and each example's weight in it."""
    weights = attention(instance_relevance(support, queries.detach()))
    return normalize(weights @ support, dim=0), weights


def prompt_relevance(prompts: Tensor) -> Tensor:
    """Eq 18. Cosines stay where tanh is not yet flat."""
    return torch.tanh(prompts @ prompts.T).sum(1)


def concept_prototype(prompts: Tensor, top_k: int) -> Tensor:
    """Eq 19 and 20 for one class. A single prompt is its own prototype."""
    top = prompt_relevance(prompts).topk(min(top_k, len(prompts)))
    return normalize(attention(top.values) @ prompts[top.indices], dim=0)


class Joiner(nn.Module):
    """Eq 21, as a correction to the two prototypes' mean, so that it works before any training."""

    def __init__(self, width: int, seed: int = 0) -> None:
        super().__init__()
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            last = nn.Linear(HIDDEN_WIDTH, width)
            self.layers = nn.Sequential(
                nn.Linear(2 * width, HIDDEN_WIDTH),
                nn.GELU(),
                nn.Linear(HIDDEN_WIDTH, HIDDEN_WIDTH),
                nn.GELU(),
                last,
            )
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)

    def forward(self, instance: Tensor, concept: Tensor) -> Tensor:
        correction = self.layers(torch.cat([instance, concept], dim=1))
        return normalize((instance + concept) / 2 + correction, dim=1)


def conceptual_prototypes(
    joiner: Joiner, support: Tensor, labels: Tensor, queries: Tensor, prompts: Tensor, top_k: int
) -> tuple[Tensor, Tensor]:
    """Each class's prototype [classes, width], and each example's weight in its own [support].

    `prompts` is [classes, prompts, width]. A class without examples has its concept alone.
    """
    concepts = [concept_prototype(own, top_k) for own in prompts]
    instances, weights = list(concepts), support.new_zeros(len(support))
    for label in labels.unique().tolist():
        instances[label], own_weights = instance_prototype(support[labels == label], queries)
        weights[labels == label] = own_weights.detach()
    return joiner(torch.stack(instances), torch.stack(concepts)), weights
