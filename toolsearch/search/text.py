"""Text analysis. Goals and functions go through the same steps, in any script."""

import threading
import unicodedata
from collections.abc import Sequence

import regex
import Stemmer

MAX_WORD_CHARS = 40

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_RUNS = regex.compile(rf"([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+|\p{{N}}+)", regex.V1)
_KATAKANA = regex.compile(r"[\p{Katakana}ー]{3,}")
_UNSPACED_START = regex.compile(f"[{_UNSPACED}]")
# `getHTTPStatus` parts twice; the plural in `listURLs` stays with its acronym.
_HUMP = regex.compile(r"(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})(?!\p{Lu}s(?!\p{Ll}))")
_JOINT = regex.compile(r"_+|(?<=\p{L}\p{L})\.(?=\p{L}\p{L})")
# Accents of Latin, Greek and Cyrillic letters, and the optional vowel signs of Hebrew and Arabic.
_OPTIONAL_MARKS = regex.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]+")
_STEMMED_SCRIPTS = (("\u0250", "english"), ("\u0400", "greek"), ("\u0530", "russian"), ("\u0700", "arabic"))

_stemmers = threading.local()  # A stemmer has state.


def spaced(text: str) -> str:
    """Identifiers parted into words, with all else as written: what the encoder reads."""
    return " ".join(chunk if _is_plain(chunk) else _spaced_chunk(chunk) for chunk in text.split())


def spaced_name(name: str) -> str:
    return spaced(name.replace("-", " ")).strip().lower()


def words_of(text: str) -> list[str]:
    """Lower-case words, with identifiers parted and scripts without spaces cut into overlapping pairs."""
    return [word for chunk in text.split() for word in words_of_chunk(chunk)]


def words_of_chunk(chunk: str) -> Sequence[str]:
    """The same for text without white space."""
    if chunk.isascii() and chunk.isalpha() and _is_plain(chunk):
        return (chunk.lower()[:MAX_WORD_CHARS],)
    words: list[str] = []
    for unspaced, word in _RUNS.findall(_HUMP.sub(" ", unicodedata.normalize("NFKC", chunk))):
        if word:
            words.append(word.casefold()[:MAX_WORD_CHARS])
        else:
            # Katakana spells loan words, which a model knows whole.
            words += (loan[:MAX_WORD_CHARS] for loan in _KATAKANA.findall(unspaced))
            words += (unspaced[start : start + 2] for start in range(max(1, len(unspaced) - 1)))
    return words


def stem(word: str) -> str:
    """The term under which a word is indexed. Its script picks the stemmer, so no language is guessed."""
    for end, language in _STEMMED_SCRIPTS:
        if word[0] < end:
            if not hasattr(_stemmers, language):
                setattr(_stemmers, language, Stemmer.Stemmer(language, 0))
            stemmer = getattr(_stemmers, language)
            if word.isascii():
                return str(stemmer.stemWord(word))
            bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", word))
            return str(stemmer.stemWord(bare) or word)
    return word


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(_UNSPACED_START.match(word))


def _is_plain(chunk: str) -> bool:
    return chunk.isalpha() and (chunk.islower() or (chunk.istitle() and chunk[1:].islower()))


def _spaced_chunk(chunk: str) -> str:
    return str(_JOINT.sub(" ", _HUMP.sub(" ", chunk))).strip()
