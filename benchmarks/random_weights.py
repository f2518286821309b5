"""A full-size RoBERTa with random weights, for timing on a machine that cannot download one.

python -m benchmarks.random_weights large TOKENIZER_FOLDER OUT
"""

from pathlib import Path

import click
import torch
from transformers import AutoTokenizer, RobertaConfig, RobertaForMaskedLM

_WIDTH_AND_DEPTH = {"base": (768, 12), "large": (1024, 24)}


@click.command()
@click.argument("size", type=click.Choice(_WIDTH_AND_DEPTH))
@click.argument("tokenizer_folder", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
def main(size: str, tokenizer_folder: Path, out: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(tokenizer_folder)
    width, depth = _WIDTH_AND_DEPTH[size]
    config = RobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=width,
        num_hidden_layers=depth,
        num_attention_heads=width // 64,
        intermediate_size=4 * width,
        max_position_embeddings=514,
    )
    torch.manual_seed(0)
    RobertaForMaskedLM(config).save_pretrained(out)
    tokenizer.save_pretrained(out)


if __name__ == "__main__":
    main()
