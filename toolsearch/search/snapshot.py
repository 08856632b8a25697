"""One catalog as one key sees it, frozen. The server and `LocalCatalog` answer everything from here."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

from toolsearch.definitions.entries import EXTENSION, Function, entries_of, ours_of
from toolsearch.definitions.jsontext import Json, array, dumps, estimate_tokens, loads, with_tools
from toolsearch.definitions.limits import DEFAULT_LIMITS
from toolsearch.definitions.values import without
from toolsearch.definitions.wire import Filters, Options
from toolsearch.search.arguments import Wanted, read_arguments
from toolsearch.search.declaration import declaration
from toolsearch.search.directory import Directory
from toolsearch.search.encoders.base import Encoder, Floats
from toolsearch.search.index import Index
from toolsearch.search.output import render_entries, render_output
from toolsearch.search.ranking import Ranking
from toolsearch.search.selection import Selection
from toolsearch.search.vector_cache import cached_vectors
from toolsearch.search.views import embedding_texts

_FUNCTION_OVERHEAD_BYTES = 700  # Its objects and look-up entries, beside its JSON.
_SHARED_KEYS = ("source", "read_only", "requires")


class Hit(NamedTuple):
    function: Function
    score: float


class Answer(NamedTuple):
    body: bytes  # The `tool_search_output` item.
    functions: list[Function]
    cut: int  # Found, but left out by the cap on a namespace, the budget or the limit.
    note: str | None  # Why it is empty.
    wanted: Wanted
    best: Hit | None = None  # Also when the conversation has it already.
    weak: bool = False

    @property
    def tokens(self) -> int:
        return estimate_tokens(len(self.body))


class _Found(NamedTuple):
    asked_for: list[int]
    ranking: Ranking | None
    selection: Selection

    def score(self, position: int) -> float:
        return self.ranking.score(position) if self.ranking and position not in self.asked_for else 1.0


class Snapshot:
    def __init__(
        self,
        functions: Sequence[Function],
        encoder: Encoder | None,
        vectors: Callable[[Sequence[str]], Mapping[str, Floats]],
        description: str = "",
        previous: "Snapshot | None" = None,
        max_goal_chars: int = DEFAULT_LIMITS.max_goal_chars,
    ) -> None:
        self.functions = functions
        self.description = description
        self._max_goal_chars = max_goal_chars
        self._directory = Directory(functions)
        self.index: Index = Index(
            self._directory.deferred, encoder, vectors, previous.index if previous else None
        )
        definition_bytes = sum(len(function.definition) for function in self._directory.deferred)
        self.deferred_tokens = estimate_tokens(definition_bytes)
        self.nbytes = self.index.nbytes + definition_bytes + _FUNCTION_OVERHEAD_BYTES * len(functions)

    @classmethod
    def local(
        cls,
        functions: Sequence[Function],
        encoder: Encoder | None,
        description: str = "",
        progress: Callable[[int, int], None] | None = None,
    ) -> Self:
        """Embeds all that it needs first, through the cache on disk."""
        texts = [text for function in functions if not function.eager for text in embedding_texts(function)]
        vectors = cached_vectors(encoder, texts, progress) if encoder else {}
        return cls(functions, encoder, lambda wanted: {text: vectors[text] for text in wanted}, description)

    def answer(self, call_id: str, arguments: Any, options: Options) -> Answer:
        wanted = read_arguments(arguments, self._max_goal_chars)
        return self._answer(call_id, wanted, self._find(wanted, options), options)

    def explain(self, goal: str, options: Options) -> Json:
        """The same answer, with each function's score and reasons."""
        wanted = read_arguments({"goal": goal}, self._max_goal_chars)
        found = self._find(wanted, options)
        answer = self._answer("call_search", wanted, found, options)
        hits = [self._explain_hit(position, found) for position in found.selection.chosen]
        return {"hits": hits, "output": loads(answer.body), "tokens": answer.tokens, "cut": answer.cut}

    def tools(self, filters: Filters) -> bytes:
        """`{"tools": [...]}` for a model request: the search declaration, then the eager functions."""
        return self._default_tools if filters == Filters() else self._tools(filters)

    def definitions(self, paths: Sequence[str] | None = None) -> bytes:
        """A catalog file with what dispatch needs. Examples are users' text, so they stay out."""
        functions = self.functions
        if paths is not None:
            functions = [self._directory.functions[position] for position in self._directory.expand(paths)]
        entries = entries_of(functions, self._for_dispatch)
        for entry in entries:
            if entry["type"] == "namespace":
                entry.pop(EXTENSION, None)  # Its members carry what they inherit.
        return dumps({"tools": entries})

    def _find(self, wanted: Wanted, options: Options) -> _Found:
        searchable = self._directory.allowed(options)
        deferred = len(self._directory.deferred)
        searchable[deferred:] = False
        limit = min(options.limit, wanted.limit)
        asked_for = [position for position in self._directory.expand(wanted.paths) if searchable[position]]
        ranking, order, named = None, [], 0
        if wanted.goals:
            allowed = None if searchable[:deferred].all() else searchable[:deferred]
            ranking = self.index.rank(wanted.goals, allowed, limit=limit, min_score=options.min_score)
            order, named = ranking.order.tolist(), ranking.named
        selection = Selection(self._directory, searchable, options, limit)
        selection.fill(asked_for + order[:named], order[named:])
        return _Found(asked_for, ranking, selection)

    def _answer(self, call_id: str, wanted: Wanted, found: _Found, options: Options) -> Answer:
        functions = [self._directory.functions[position] for position in found.selection.chosen]
        body = render_output(call_id, self._render(functions, options))
        if not functions:
            return Answer(body, [], 0, wanted.fault or "nothing in the catalog fits", wanted)
        first = int(found.ranking.order[0]) if found.ranking and not found.asked_for else found.asked_for[0]
        best = Hit(self._directory.functions[first], found.score(first))
        weak = bool(found.ranking and found.ranking.weak and not found.asked_for)
        return Answer(body, functions, found.selection.cut, None, wanted, best, weak)

    def _explain_hit(self, position: int, found: _Found) -> Json:
        function = self._directory.functions[position]
        reasons = [reason._asdict() for reason in found.ranking.reasons(position)] if found.ranking else []
        if requirer := found.selection.required_by.get(position):
            reasons.insert(0, {"kind": "requires", "text": f"Required by {requirer.path}."})
        return {
            "path": function.path,
            "score": round(found.score(position), 4),
            "description": function.entry.get("description") or "",
            "reasons": reasons,
        }

    def _render(self, functions: Sequence[Function], filters: Filters) -> list[bytes]:
        return render_entries(functions, self._directory.flat_names if filters.flat else None)

    @cached_property
    def _default_tools(self) -> bytes:
        return self._tools(Filters())

    def _tools(self, filters: Filters) -> bytes:
        allowed = self._directory.allowed(filters).nonzero()[0]
        functions = [self._directory.functions[position] for position in allowed]
        search = declaration([function for function in functions if not function.eager], self.description)
        eager = self._render([function for function in functions if function.eager], filters)
        return with_tools({}, array([dumps(search), *eager]))

    def _for_dispatch(self, function: Function) -> Json:
        entry = function.entry
        ours = ours_of(entry, function.namespace)
        shared = {key: ours[key] for key in _SHARED_KEYS if key in ours}
        if "requires" in shared:  # A path outside the grant must not show.
            shared["requires"] = [path for path in function.requires if path in self._directory.positions]
        return without(entry, EXTENSION) | ({EXTENSION: shared} if shared else {})
