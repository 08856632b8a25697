"""Any other model, through the `sentence-transformers` extra."""

import hashlib
import threading
from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np

from toolsearch.search.encoders.base import MAX_TOKENS, Floats, mean_rows


class TorchEncoder:
    def __init__(self, name: str, location: str, needed_because: str) -> None:
        if find_spec("sentence_transformers") is None:
            raise ImportError(f"{needed_because}, so it needs the sentence-transformers extra")
