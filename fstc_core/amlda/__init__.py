"""AMLDA: label words (BAVC), augmentation (LEG, PGG, LES) and adversarial training (DAAT)."""
