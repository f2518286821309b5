"""How good a model is, on texts that it has never seen."""
