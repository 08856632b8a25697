"""Which words each function has, in which fields."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from toolsearch.search.arrays import Ints, gather, offsets
from toolsearch.search.text import words_of_chunk
from toolsearch.search.views import Fields

FIELDS = len(Fields._fields)
_BATCH = 2000  # Functions counted at once, which bounds the temporary arrays.


@dataclass(frozen=True)
class Bags:
    """Function `f` owns the entries `starts[f]:starts[f + 1]`, one for each distinct word, in word order."""

    vocabulary: list[str]  # Sorted, so that nothing depends on the order in which words were met.
    starts: Ints
    words: NDArray[np.int32]  # (entries,)
    counts: NDArray[np.uint8]  # (entries, fields)

    @classmethod
    def of(cls, fields: Sequence[Fields], sources: Ints, previous: Self | None) -> Self:
        """`sources` holds each function's position in `previous`, or -1 for those that `fields` lists."""
        ids: dict[str, int] = {}

        @cache
        def ids_of(chunk: str) -> list[int]:
            return [ids.setdefault(word, len(ids)) for word in words_of_chunk(chunk)]

        parts = [
            _count(fields[start : start + _BATCH], ids_of) for start in range(0, len(fields) or 1, _BATCH)
        ]
        runs = np.cumsum(sources < 0) - 1
        if previous:
            renamed = np.array([ids.setdefault(word, len(ids)) for word in previous.vocabulary], np.int32)
            parts.append((np.diff(previous.starts), renamed[previous.words], previous.counts))
            runs = np.where(sources < 0, runs, sources + len(fields))
        sizes, words, counts = (np.concatenate(column) for column in zip(*parts, strict=True))
        entries, starts = gather(offsets(sizes), runs)
        words = words[entries]

        used = np.bincount(words, minlength=len(ids)).tolist()
        vocabulary = sorted(word for word, uses in zip(ids, used, strict=True) if uses)
        final = np.zeros(len(ids), np.int32)
        final[[ids[word] for word in vocabulary]] = np.arange(len(vocabulary))
        words = final[words]
        order = np.argsort(_owners(starts) << 32 | words, kind="stable")
        return cls(vocabulary, starts, words[order], counts.take(entries[order], axis=0))

    @property
    def owners(self) -> Ints:
        """Each entry's function."""
        return _owners(self.starts)

    @property
    def nbytes(self) -> int:
        return self.starts.nbytes + self.words.nbytes + self.counts.nbytes + 70 * len(self.vocabulary)


def _owners(starts: Ints) -> Ints:
    return np.arange(len(starts) - 1).repeat(np.diff(starts))


def _count(
    batch: Sequence[Fields], ids_of: Callable[[str], list[int]]
) -> tuple[Ints, NDArray[np.int32], NDArray[np.uint8]]:
    texts = [list(chain.from_iterable(map(ids_of, text.split()))) for fields in batch for text in fields]
    words = np.fromiter(chain.from_iterable(texts), np.int64)
    owners, field = np.divmod(np.arange(len(texts)).repeat([len(text) for text in texts] or 0), FIELDS)
    keys, entry = np.unique(owners << 32 | words, return_inverse=True)
    counts = np.bincount(entry * FIELDS + field, minlength=len(keys) * FIELDS).reshape(-1, FIELDS)
    sizes = np.bincount(keys >> 32, minlength=len(batch))
    return sizes, keys.astype(np.int32), counts.clip(max=255).astype(np.uint8)
