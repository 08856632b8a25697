"""Where a model's files come from: a pinned preset on the hub, or the user's folder."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
CONFIGS = ("config.json", "modules.json", "1_Pooling/config.json")


class UnusableModel(Exception):
    """The model is not one that we can build an ONNX graph for."""


def cache_folder() -> Path:
    chosen = os.environ.get("TOOLSEARCH_CACHE_DIR")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("toolsearch")


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Preset:
    repository: str
    revision: str
    weights_sha256: str
    tokenizer_sha256: str

    def fingerprint(self) -> str:
        return fingerprint(self.weights_sha256, self.tokenizer_sha256)

    def fetch(self) -> Path:
        """The folder in the hub client's cache, which draws its progress bars on stderr."""
        from huggingface_hub import hf_hub_download

        hashes = {TOKENIZER: self.tokenizer_sha256, WEIGHTS: self.weights_sha256}
        for name in (*CONFIGS, *hashes):
            path = Path(hf_hub_download(self.repository, name, revision=self.revision))
            if name in hashes and sha256_of(path) != hashes[name]:
                raise ValueError(f"{path.resolve()} has the wrong SHA-256; delete it to download it again")
        return path.parent


@dataclass(frozen=True)
class Folder:
    path: Path

    def fingerprint(self) -> str:
        """By content, so that replicas agree and a model tuned in place is a new model."""
        missing = [name for name in (WEIGHTS, TOKENIZER, *CONFIGS) if not (self.path / name).is_file()]
        if missing:
            raise UnusableModel(f"the folder has no {', '.join(missing)}")
        return fingerprint(*(sha256_of(self.path / name) for name in (WEIGHTS, TOKENIZER, *CONFIGS)))

    def fetch(self) -> Path:
        return self.path


PRESETS = {
    "default": Preset(
        "ibm-granite/granite-embedding-97m-multilingual-r2",
        "d0638e6c9b1f30388df3fd3187951b547c422883",
        "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
        "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
    ),
    "fast": Preset(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    ),
}
