"""The real SetFit, run by the Python of an environment of its own. It imports nothing of fstc.

python setfit_peer.py JOB.json RESULT.json
"""

import json
import math
import sys
import time
from collections import Counter
from itertools import combinations
from pathlib import Path

from datasets import Dataset
from huggingface_hub import snapshot_download
from setfit import SetFitModel, Trainer, TrainingArguments

ENCODER = "sentence-transformers/paraphrase-mpnet-base-v2"
MOST_STEPS, MOST_TOKENS = 200, 128


def main(job_file: Path, result_file: Path) -> None:
    job = json.loads(job_file.read_bytes())
    # Its one epoch pairs every two examples of different classes, and as many of the same.
    pairs = 2 * sum(a * b for a, b in combinations(Counter(job["labels"]).values(), 2))
    steps = math.ceil(pairs / TrainingArguments().embedding_batch_size)
    folder = snapshot_download(ENCODER, allow_patterns=["*.json", "*.txt", "*.safetensors"])

    began = time.perf_counter()
    model = SetFitModel.from_pretrained(folder)
    model.model_body.max_seq_length = MOST_TOKENS
    # A `max_steps` above what the epoch needs would add steps.
    arguments = TrainingArguments(
        max_steps=MOST_STEPS if steps > MOST_STEPS else -1, save_strategy="no", report_to="none"
    )
    examples = Dataset.from_dict({"text": job["texts"], "label": job["labels"]})
    Trainer(model=model, args=arguments, train_dataset=examples).train()
    fitted = time.perf_counter()
    predicted = [str(label) for label in model.predict(job["test"])]
    times = {"fit s": fitted - began, "predict s": time.perf_counter() - fitted}
    result_file.write_text(json.dumps({"predicted": predicted, **times}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
