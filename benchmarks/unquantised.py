"""Writes the embedded model at its published precision, for `--model local:FILE`.

On a CPU with AVX-512 BF16 and an engine compiled for it, this runs long evals twice as fast.
"""

import sys
from pathlib import Path

import gguf
from huggingface_hub import snapshot_download

from covegraph.models.convert import convert
from covegraph.models.local import DEFAULT_MODEL

folder = snapshot_download(DEFAULT_MODEL, allow_patterns=["*.json", "model*.safetensors"])
convert(Path(folder), Path(sys.argv[1]), gguf.GGMLQuantizationType.BF16)
