"""Getting a classifier onto the disk as ONNX. This runs in a worker process."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from huggingface_hub import hf_hub_download, list_repo_files

from covegraph.errors import ModelSetupError
from covegraph.files import user_path
from covegraph.models.embedded.nli import deberta
from covegraph.models.embedded.nli.gpu import gpu_providers

_PUBLISHED = ("model.onnx", "onnx/model.onnx")


def fetch_classifier(name: str, folder: Path) -> Path:
    """Leaves the network, its config and its tokenizer in `folder`. `name` may be a folder too."""
    files, get = _reader(name)
    if not {"config.json", "tokenizer.json"} <= files:
        raise ModelSetupError("it has no config.json and tokenizer.json. Name another NLI model.")
    config = json.loads(get("config.json").read_bytes())
    if not any(label.lower().startswith("entail") for label in config.get("id2label", {}).values()):
        raise ModelSetupError("it has no 'entailment' label. Name an NLI model.")
    for file in "config.json", "tokenizer.json":
        shutil.copyfile(get(file), folder / file)
    target = folder / "model.onnx"
    if published := next((file for file in _PUBLISHED if file in files), None):
        for file in files:
            if file.startswith(published):  # with its weights, if they are kept apart
                shutil.copyfile(get(file), folder / Path(file).name)
    elif deberta.is_deberta_v3(config) and "model.safetensors" in files:
        deberta.convert(config, get("model.safetensors"), target, may_round=not gpu_providers())
    else:
        _export(name, target)
    return target


def _reader(name: str) -> tuple[set[str], Callable[[str], Path]]:
    if (source := user_path(name)).is_dir():
        return {path.relative_to(source).as_posix() for path in source.rglob("*")}, source.joinpath
    return set(list_repo_files(name)), lambda file: Path(hf_hub_download(name, file))


def _export(name: str, target: Path) -> None:
    try:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer
    except ImportError:
        raise ModelSetupError(
            "it has no ONNX file, and converting its architecture needs an extra: "
            "pip install '.[nli]'"
        ) from None
    source = str(user_path(name))
    model = AutoModelForSequenceClassification.from_pretrained(
        source, dtype=torch.float32, attn_implementation="eager"
    )
    tokenizer = AutoTokenizer.from_pretrained(source)
    given = dict(tokenizer(["It rains."] * 2, ["It is."] * 2, return_tensors="pt"))
    shapes = {key: dict.fromkeys([0, 1], torch.export.Dim.AUTO) for key in given}
    torch.onnx.export(model.eval(), (), target, kwargs=given, dynamic_shapes=shapes, verbose=False)
