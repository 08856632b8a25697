"""The `tool_search` entry of a model request. Its description may be all that the model knows of a catalog."""

from collections import Counter
from collections.abc import Sequence

from toolsearch.definitions.entries import Function
from toolsearch.definitions.jsontext import Json
from toolsearch.definitions.text import one_line
from toolsearch.search.text import spaced_name, stem, words_of

MAX_DESCRIPTION_CHARS = 2000
MAX_PROJECT_DESCRIPTION_CHARS = 1000

_PURPOSE = (
    "Finds and loads functions that you do not have yet. Search before you say that something cannot be done."
    ' Word the goal as an action and its object, such as "cancel an invoice", and name the service or function'
    " if you know it. Give each need its own sentence. An empty result means that nothing fits."
)
_GOAL = {"type": "string", "description": "What you need to do, in a few plain words."}
_SHORTEST_BLURB_CHARS = 24
_TOPIC_CHARS = 900  # Past this, topics are too rare to help.
_TOPIC_SAMPLE = 5000
# Words of function names that say nothing of their subject.
_NO_TOPIC = frozenset(
    stem(word)
    for word in words_of(
        "add all and api are calculate call can check create data delete detail fetch find for from generate get"
        " has info information into list new not plugin read remove retrieve run search set the this tool update"
        " use via with you your"
    )
)


def declaration(searchable: Sequence[Function], project_description: str) -> Json:
    return {
        "type": "tool_search",
        "execution": "client",
        "description": _describe(searchable, project_description),
        "parameters": {
            "type": "object",
            "properties": {"goal": _GOAL},
            "required": ["goal"],
            "additionalProperties": False,
        },
    }


def _describe(searchable: Sequence[Function], project_description: str) -> str:
    parts = [_PURPOSE, one_line(project_description, MAX_PROJECT_DESCRIPTION_CHARS)]
    namespaces = {f.namespace.name: f.namespace.description for f in searchable if f.namespace}
    loose = [function.name for function in searchable if not function.namespace]
    room = MAX_DESCRIPTION_CHARS - sum(len(part) + 1 for part in parts)
    if loose:
        parts.append(_summary(loose, min(_TOPIC_CHARS, room // 3 if namespaces else room)))
        room -= len(parts[-1]) + 1
    if namespaces:
        parts.insert(2, _namespaces(namespaces, room))
    return "\n".join(filter(None, parts))


def _namespaces(descriptions: dict[str, str], room: int) -> str:
    """Each with as much of its description as fits, or else names alone."""
    heading = "Namespaces:"
    spare = room - len(heading) - sum(len(f"\n- {name}: ") for name in descriptions)
    each = spare // len(descriptions)
    if each < _SHORTEST_BLURB_CHARS:
        return _listed(f"{heading} ", list(descriptions), room)
    return heading + "".join(f"\n- {name}: {one_line(text, each)}" for name, text in descriptions.items())


def _summary(names: list[str], room: int) -> str:
    """The names themselves if they all fit, or else the words that most of them share."""
    every = f"Functions: {', '.join(names)}."
    if len(every) <= room:
        return every
    counts: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for name in names[:: len(names) // _TOPIC_SAMPLE + 1]:
        for word in dict.fromkeys(spaced_name(name).split()):
            if len(word) > 2 and word.isalpha() and (term := stem(word)) not in _NO_TOPIC:
                counts[term] += 1
                spelling.setdefault(term, word)
    return _listed(
        f"{len(names):,} functions cover: ", [spelling[term] for term, _ in counts.most_common()], room
    )


def _listed(heading: str, items: list[str], room: int) -> str:
    whole = f"{heading}{', '.join(items)}."
    more = ", and more."
    return whole if len(whole) <= room else whole[: room - len(more)].rpartition(", ")[0] + more
