"""Embedding models. `load_encoder` is the way in; importing this package loads none of their libraries."""

import os
from pathlib import Path

from toolsearch.errors import ToolsearchError
from toolsearch.search.encoders.base import Encoder, Floats
from toolsearch.search.encoders.sources import PRESETS, Folder, UnusableModel

__all__ = ["Encoder", "Floats", "load_encoder"]

CHOICES = (
    "TOOLSEARCH_MODEL takes `default` (multilingual) or `fast` (English), each downloaded once from the "
    "Hugging Face Hub; a folder that holds a sentence-transformers model; `none`, to search by words only; "
    "or, after `pip install 'toolsearch[sentence-transformers]'`, any model's name on the hub."
)


def load_encoder(choice: str | None = None) -> Encoder | None:
    """The model that `choice` names, or else `TOOLSEARCH_MODEL`. Only `none` gives None."""
    name = (choice or os.environ.get("TOOLSEARCH_MODEL", "")).strip() or "default"
    if name.lower() == "none":
        return None
    # Both libraries read these as they are imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        return _load(name)
    except Exception as error:  # The hub client and the native libraries share no narrower class.
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        message = f"The embedding model {name!r} cannot be loaded: {cause}. {CHOICES}"
        raise ToolsearchError("model_unavailable", message) from error


def _load(name: str) -> Encoder:
    from toolsearch.search.encoders.onnx_encoder import open_model
    from toolsearch.search.encoders.torch_encoder import TorchEncoder

    if preset := PRESETS.get(name.lower()):
        return open_model(name.lower(), preset)
    path = Path(name).expanduser()
    if path.is_dir():
        try:
            return open_model(name, Folder(path))
        except UnusableModel as error:
            return TorchEncoder(name, str(path), needed_because=str(error))
    if path.exists() or name.startswith((".", "~")) or path.is_absolute():
        raise NotADirectoryError(f"{path} is not a folder")
    return TorchEncoder(name, name, needed_because="it is neither a preset nor a folder")
