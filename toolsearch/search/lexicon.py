"""What is known of English before any catalog is seen. The words are in `lexicon.toml`."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import chain, pairwise

from toolsearch.search.text import stem, words_of, words_of_chunk

_DATA = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))
_ABBREVIATIONS: dict[str, str] = _DATA["abbreviations"]
_OBJECTS = frozenset(("me", "us", "it", "them"))  # As in "sign me in".
_LONGEST_PHRASE = 4
_SHORT_WORD = re.compile(r"\b\w{2,7}\b")


def _sets(section: str) -> list[list[str]]:
    return [line.split(", ") for line in _DATA[section].splitlines()]


def _synonyms() -> dict[tuple[str, ...], dict[str, None]]:
    """From the terms of a word or phrase to those of its one-word synonyms, as an ordered set."""
    found: dict[tuple[str, ...], dict[str, None]] = {}
    pairs = ([short.lower(), long] for short, long in _ABBREVIATIONS.items())
    for phrases in (*_sets("actions"), *_sets("things"), *pairs):
        keys = [tuple(map(stem, phrase.split())) for phrase in phrases]
        for key in keys:
            found.setdefault(key, {}).update((other[0], None) for other in keys if len(other) == 1)
    return found


FILLER = frozenset(_DATA["filler"].split())
VAGUE = frozenset(_DATA["vague"].split())
NAMING = FILLER.union(_DATA["naming"].split())
ACTIONS = frozenset(phrase.split()[0] for phrases in _sets("actions") for phrase in phrases)
EFFECTS = len(_DATA["effects"])
_SYNONYMS = _synonyms()
_EFFECTS = {
    phrase: kind
    for kind, phrases in enumerate(_DATA["effects"].values(), 1)
    for phrase in re.split(", |\n", phrases.strip())
}


def effect_of(text: str) -> int:
    """A number for whether its first telling word reads, writes or removes; 0 if no word tells."""
    words = (word for chunk in text.split() for word in words_of_chunk(chunk))
    for word, following in pairwise(chain(words, [""])):
        if effect := _EFFECTS.get(f"{word} {following}") or _EFFECTS.get(word):
            return effect
    return 0


def is_keywords(text: str) -> bool:
    """Whether it is bare words, and no request as "edit message" and "the weather" are."""
    words = words_of(text)
    return FILLER.isdisjoint(words) and ACTIONS.isdisjoint(words[:1])


def synonyms(terms: Sequence[str], start: int) -> list[str]:
    """Of the longest phrase that begins at `terms[start]`."""
    phrase = list(terms[start : start + _LONGEST_PHRASE])
    if len(phrase) > 2 and phrase[1] in _OBJECTS:
        del phrase[1]
    for end in range(len(phrase), 0, -1):
        if found := _SYNONYMS.get(tuple(phrase[:end])):
            return list(found)
    return []


def long_forms(text: str) -> Iterator[str]:
    """What the abbreviations in a text stand for."""
    for word in _SHORT_WORD.findall(text):
        for form in (word.lower(), word.lower().removesuffix("s"), word.removesuffix("s")):
            if form in _ABBREVIATIONS:
                yield _ABBREVIATIONS[form]
                break
