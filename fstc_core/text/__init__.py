"""Texts to token ids and batches. Nothing here imports torch."""
