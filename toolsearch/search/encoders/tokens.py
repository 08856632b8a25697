"""A model's `tokenizer.json`: made quick to load, then loaded."""

import json
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import tokenizers

Pair = tuple[str, str]


def load_tokenizer(path: Path) -> Any:
    tokenizer: Any = tokenizers.Tokenizer.from_file(str(path))
    # The sentence-transformers extra holds the library below version 1, which brought this step.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def slim_tokenizer(path: Path) -> bytes:
    """The same tokens, unpadded and uncut. The default model's tokenizer then takes half the memory."""
    spec = json.loads(path.read_bytes()) | {"padding": None, "truncation": None}
    model = spec["model"]
    has_affixes = model.get("continuing_subword_prefix") or model.get("end_of_word_suffix")
    if model.get("merges") and isinstance(model["merges"][0], list) and not has_affixes:
        model["merges"] = _merges_in_use([(left, right) for left, right in model["merges"]])
    return json.dumps(spec, ensure_ascii=False, separators=(",", ":")).encode()


def _merges_in_use(merges: list[Pair]) -> list[Pair]:
    """Some files list every way to split a token. In any text, it is only made the way it is made alone."""
    ranks = {pair: rank for rank, pair in enumerate(merges)}
    ways = Counter(left + right for left, right in merges)
    used = {_last_merge(token, ranks) for token, count in ways.items() if count > 1}
    return [pair for pair in merges if pair in used or ways["".join(pair)] == 1]


def _last_merge(token: str, ranks: Mapping[Pair, int]) -> Pair | None:
    pieces = list(token)
    while len(pieces) > 2:
        possible = [(ranks[pair], place) for place, pair in enumerate(pairwise(pieces)) if pair in ranks]
        if not possible:
            return None
        _, place = min(possible)
        pieces[place : place + 2] = [pieces[place] + pieces[place + 1]]
    return pieces[0], pieces[1]
