"""The only code that touches transformers."""

import os

# A download is the only contact with the hub. Without these, its client also reports on this
# machine, and loading an old checkpoint starts a thread that asks for a converted one.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
