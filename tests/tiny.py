"""Tiny real tokenizers and random-weight models, so that most tests are quick and mock nothing."""

import csv
from pathlib import Path

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer, pre_tokenizers

from fstc_core.text.templates import FAMILIES

SAMPLE = Path(__file__).parents[1] / "assets" / "sample_news"
SIZE = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}


def sample(name):
    with (SAMPLE / name).open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["label"] for row in rows]


def _corpus():
    texts, labels = sample("examples.csv")
    wording = [t.pattern for family in FAMILIES for t in family.templates + family.augmenting]
    return [*texts, *(f" {name} {name.lower()}" for name in labels), *wording]


def _roberta_tokenizer(folder):
    trained = ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    trained.train_from_iterator(_corpus(), 2000, 1, show_progress=False, special_tokens=special)
    trained.save_model(str(folder))
    return transformers.RobertaTokenizer.from_pretrained(folder)


def _bert_tokenizer():
    split = pre_tokenizers.BertPreTokenizer().pre_tokenize_str
    words = sorted({word.lower() for text in _corpus() for word, _ in split(text)})
    letters = [prefix + letter for prefix in ("", "##") for letter in "abcdefghijklmnopqrstuvwxyz"]
    tokens = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *letters])
    return transformers.BertTokenizer(vocab={token: id_ for id_, token in enumerate(tokens)})


def save_model(folder, kind):
    """`kind` is roberta, bert, distilbert, modernbert or headless."""
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = _roberta_tokenizer(folder) if kind == "roberta" else _bert_tokenizer()
    common = {"vocab_size": len(tokenizer), "initializer_range": 0.2}
    ids = {
        "pad_token_id": 0,
        "bos_token_id": 2,
        "eos_token_id": 3,
        "cls_token_id": 2,
        "sep_token_id": 3,
    }
    config = {
        "roberta": lambda: transformers.RobertaConfig(
            max_position_embeddings=130, **SIZE, **common
        ),
        "bert": lambda: transformers.BertConfig(**SIZE, **common),
        "headless": lambda: transformers.BertConfig(**SIZE, **common),
        "distilbert": lambda: transformers.DistilBertConfig(
            dim=32, n_layers=2, n_heads=2, hidden_dim=64, **common
        ),
        "modernbert": lambda: transformers.ModernBertConfig(**SIZE, **common, **ids),
    }[kind]()
    torch.manual_seed(0)
    builder = transformers.AutoModel if kind == "headless" else transformers.AutoModelForMaskedLM
    builder.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
