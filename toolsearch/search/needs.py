"""Parts a goal into the clauses that may each ask for a function of their own."""

import re
from itertools import islice

from toolsearch.search.lexicon import ACTIONS

MAX_CLAUSES = 6

_MAX_CUTS = 200
_JOINING_WORDS = (
    "and also|and then|and|then|also|as well as|along with|plus|after that|afterwards"
    "|y luego|y|und dann|und|et puis|puis|et|e poi|e depois|а затем|затем|и|ثم|그리고"
)
_CUT = re.compile(
    r"(?P<stop>(?<=\w\w[.!?;؟؛।])\s+|(?<=[\"')][.!?;])\s+|(?<=[。！？；])|\n+)"
    rf"|,?\s(?:{_JOINING_WORDS}),?\s|，?(?:然后|并且|另外|同时|以及|そして|それから)|，并"
    r"|,\s(?=(?P<next>[a-z]+))"
)


def clauses_of(goal: str, most: int = MAX_CLAUSES) -> list[str]:
    """Two to `most` clauses, or none if the goal is all of a piece."""
    # A bare comma begins a clause only before an action: "make a branch, add a file".
    cuts = (cut for cut in _CUT.finditer(goal) if not cut["next"] or cut["next"] in ACTIONS)
    kept: list[re.Match[str]] = []
    for cut in islice(cuts, _MAX_CUTS):
        if _can_ask(goal[kept[-1].end() if kept else 0 : cut.start()]):
            kept.append(cut)
    if kept and not _can_ask(goal[kept[-1].end() :]):
        kept.pop()
    while len(kept) >= max(most, 1):
        bounds = [0, *(cut.start() for cut in kept), len(goal)]
        del kept[
            min(range(len(kept)), key=lambda i: (kept[i].lastgroup == "stop", bounds[i + 2] - bounds[i]))
        ]
    starts, ends = [0, *(cut.end() for cut in kept)], [*(cut.start() for cut in kept), len(goal)]
    return [goal[start:end] for start, end in zip(starts, ends, strict=True)] if kept else []


def _can_ask(text: str) -> bool:
    """Two words, an action, an identifier, or a few characters of a script without spaces."""
    text = text.strip()
    return " " in text or "_" in text or text.lower() in ACTIONS or (len(text) > 3 and text[0] > "\u0e00")
