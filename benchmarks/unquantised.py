"""Writes SmolLM2-1.7B at its published precision, for `--model local:FILE`.

On a CPU with AVX-512 BF16 and an engine compiled for it, this runs long evals twice as fast.
"""

import sys
from pathlib import Path

import gguf
from huggingface_hub import snapshot_download

from covegraph.models.embedded.convert import convert

REPO = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

folder = snapshot_download(REPO, allow_patterns=["*.json", "model*.safetensors"])
convert(Path(folder), Path(sys.argv[1]), gguf.GGMLQuantizationType.BF16)
