"""Which parts of a goal the encoder reads. Its time grows with their total length."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from toolsearch.search.arrays import lengths, on_grid
from toolsearch.search.encoders.base import Floats
from toolsearch.search.text import spaced

_TEXT_CHARS = 1000  # Of one text. A goal's clauses get twice that between them.
# A shorter goal loses little in being parted, and a longer one asks for too much to have one meaning.
_READ_TWICE_CHARS = range(100, 300)


class GoalTexts(NamedTuple):
    whole: list[str]  # Empty where the mean of the clauses stands for it, which halves the work.
    clauses: list[str]

    @classmethod
    def of(cls, texts: Sequence[str], *, has_examples: bool) -> Self:
        """Examples are whole goals, so a catalog that has any is searched with the whole goal."""
        whole, *clauses = map(spaced, texts)
        room = 2 * _TEXT_CHARS // max(len(clauses), 2)
        reads_whole = has_examples or len(clauses) < 2 or len(whole) in _READ_TWICE_CHARS
        return cls(
            [_shortened(whole, _TEXT_CHARS)] if reads_whole else [],
            [_shortened(clause, room) for clause in clauses],
        )

    def vectors(self, embedded: Mapping[str, Floats]) -> Floats:
        """The goal's, and then each clause's."""
        found = np.array([embedded[text] for text in self.whole + self.clauses])
        if self.whole:
            return found
        total = (found * np.array([[len(text) or 1] for text in self.clauses], np.float32)).sum(axis=0)
        return np.vstack([on_grid(total / lengths(total)), found])


def _shortened(text: str, chars: int) -> str:
    """A long text keeps its two ends, where people say what they want."""
    return text if len(text) <= chars else f"{text[: chars // 2]} {text[-chars // 2 :]}"
