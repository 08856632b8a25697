"""Where a model's files come from: a pinned preset on the hub, or the user's folder."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import platformdirs

Precision = Literal["float32", "int8-rows", "int8-blocks"]

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
CONFIG = "config.json"
MODULES = "modules.json"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"
SETTINGS = (CONFIG, MODULES, POOLING, PROMPTS)


class UnusableModel(Exception):
    """A model that we cannot run on ONNX Runtime, though sentence-transformers may run it."""


def cache_folder() -> Path:
    chosen = os.environ.get("TOOLSEARCH_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("toolsearch")


def weights_file(folder: Path) -> Path:
    for name in (WEIGHTS, "onnx/model.onnx", "model.onnx"):
        if (folder / name).is_file():
            return folder / name
    raise UnusableModel(f"the folder has neither {WEIGHTS} nor model.onnx")


def fingerprint_of(folder: Path) -> str:
    """A SHA-256 of all that decides the vectors: replicas agree, and a model tuned in place is a new one."""
    weights = weights_file(folder)
    if not (folder / TOKENIZER).is_file():
        raise UnusableModel(f"the folder has no {TOKENIZER}")
    digest = hashlib.sha256()
    parts = sorted(weights.parent.glob("model.onnx?data*")) if weights.suffix == ".onnx" else []
    for path in filter(Path.is_file, (weights, *parts, *(folder / name for name in (TOKENIZER, *SETTINGS)))):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


@dataclass(frozen=True)
class Preset:
    repository: str
    revision: str
    fingerprint: str
    precision: Precision  # The quickest that keeps a cosine of 0.999 with the float32 model.

    def fetch(self) -> Path:
        """Downloads what the hub client's cache lacks, with progress bars on stderr."""
        from huggingface_hub import hf_hub_download

        for name in (*SETTINGS, TOKENIZER, WEIGHTS):
            folder = Path(hf_hub_download(self.repository, name, revision=self.revision)).parent
        if fingerprint_of(folder) != self.fingerprint:
            raise ValueError(f"its files have the wrong SHA-256; delete {folder.parent.parent} and try again")
        return folder


PRESETS = {
    "default": Preset(
        "ibm-granite/granite-embedding-97m-multilingual-r2",
        "d0638e6c9b1f30388df3fd3187951b547c422883",
        "27111fa34723612163d45a83d86dac8e36401eb2a3e689808c15f614df3b8d1e",
        "int8-rows",
    ),
    "fast": Preset(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "d8de4d6fde7442276fbccec5a068d5a926dee9496b5f709e2b48ba969260a886",
        "int8-blocks",
    ),
}


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.fingerprint = fingerprint_of(path)
        # Rounding is checked model by model, so only a copy of a preset gets it.
        checked = {preset.fingerprint: preset.precision for preset in PRESETS.values()}
        self.precision: Precision = checked.get(self.fingerprint, "float32")

    def fetch(self) -> Path:
        return self._path
