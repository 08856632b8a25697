"""Says why a function was found."""

from collections.abc import Iterator

import numpy as np

from toolsearch.definitions.entries import Function
from toolsearch.search.evidence import MEANING, Gatherer, Workings
from toolsearch.search.named import Mention
from toolsearch.search.ranking import Reason, Verdict
from toolsearch.search.text import stem, words_of
from toolsearch.search.wording import REACH

# In the order of `Fields`.
_PLACES = ("name", "namespace", "namespace's description", "description", "arguments", "examples")
_ALIKE_FROM = 0.35
# In spreads above the goal's closeness to unrelated functions.
_CLOSENESS = ((4.5, "Very close"), (2.5, "Close"), (-np.inf, "Only loosely related"))
_MAX_WORDS = 8
_MAX_QUOTE_CHARS = 120


def reason_of(mention: Mention) -> Reason:
    if mention.is_example:
        return Reason("example", "The goal is one of its examples.")
    return Reason("named", f"The goal names it as {_quote(mention.written)}.")


def reasons_for(
    function: Function, position: int, verdict: Verdict, workings: Workings, gatherer: Gatherer
) -> Iterator[Reason]:
    evidence = verdict.evidence
    for candidate in (evidence.candidates == position).nonzero()[0].tolist():
        text = verdict.best_for.get(candidate, 0)
        if text:
            yield Reason("need", f"The best function for {_quote(evidence.texts[text])}.")
        yield from _word_reasons(candidate, workings, gatherer)
        if example := _best_example(function, position, text, workings, gatherer):
            yield Reason("example", f"Its example {_quote(example)} is like the goal.")
        if workings.vectors is not None and gatherer.embedded.ready[position]:
            meaning = evidence.signals[MEANING, :, candidate].max()
            how = next(words for least, words in _CLOSENESS if meaning >= least)
            yield Reason("meaning", f"{how} to the goal in meaning.")


def _word_reasons(candidate: int, workings: Workings, gatherer: Gatherer) -> Iterator[Reason]:
    overlap, bags = workings.overlap, gatherer.wording.bags
    own = slice(overlap.bounds[candidate], overlap.bounds[candidate + 1])
    entries, likeness = overlap.entries[own], overlap.likeness[:, own]
    terms = gatherer.wording.bm25.term_of_word[bags.words[entries]]
    exact: dict[int, list[str]] = {}
    alike: list[str] = []
    for row in np.argsort([-probe.weight for probe in workings.probes], kind="stable"):
        written, closest = workings.probes[row].word, likeness[row].argmax()
        if likeness[row, closest] >= _ALIKE_FROM:
            matched = entries[
                terms == terms[closest]
            ]  # Any form of the word, so that the best field is named.
            reach = (bags.counts[matched] > 0) * REACH
            entry, field = divmod(int(reach.argmax()), len(REACH))
            word = bags.vocabulary[bags.words[matched[entry]]]
            if stem(word) == workings.probes[row].term:
                exact.setdefault(field, []).append(_quote(written))
            else:
                alike.append(f"{_quote(written)} is like {_quote(word)} in its {_PLACES[field]}.")
    for field, words in sorted(exact.items()):
        yield Reason("words", f"{', '.join(words[:_MAX_WORDS])} in its {_PLACES[field]}.")
    yield from (Reason("similar", sentence) for sentence in alike[:_MAX_WORDS])


def _best_example(
    function: Function, position: int, text: int, workings: Workings, gatherer: Gatherer
) -> str | None:
    """The closest example, if it is closer than the function's own text; with no vectors, by shared words."""
    if workings.vectors is not None:
        cosines = gatherer.embedded.example_cosines(workings.vectors[text], position)
        if len(cosines):
            own = gatherer.embedded.view_cosine(workings.vectors[text], position)
            return function.examples[cosines.argmax()] if cosines.max() > own else None
    wanted = {probe.term for probe in workings.probes}
    shared = [len(wanted.intersection(map(stem, words_of(example)))) for example in function.examples]
    return function.examples[shared.index(max(shared))] if any(shared) else None


def _quote(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= _MAX_QUOTE_CHARS else f'"{text[:_MAX_QUOTE_CHARS]}…"'
