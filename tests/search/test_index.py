import os
import random
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from rank_bm25 import BM25Okapi

from tests.search.catalogs import WORKPLACE, function
from toolsearch.definitions.entries import functions_of
from toolsearch.search import bm25
from toolsearch.search.arrays import on_grid
from toolsearch.search.bags import Bags
from toolsearch.search.goal_vectors import GoalVectors
from toolsearch.search.index import Index
from toolsearch.search.needs import MAX_CLAUSES
from toolsearch.search.text import words_of
from toolsearch.search.vector_cache import cached_vectors
from toolsearch.search.views import Fields, embedding_texts

FUNCTIONS = list(functions_of(WORKPLACE))
GOALS = ["cancel my order", "close the issue and email Ann", "wether", "play some jazz", "get_order please"]


class Watched:
    """A real encoder that notes the goals it is given."""

    def __init__(self, encoder, name=None):
        self._encoder, self.name, self.calls = encoder, name or encoder.name, []

    def __getattr__(self, attribute):
        return getattr(self._encoder, attribute)

    def embed_goals(self, texts):
        self.calls.append(list(texts))
        return self._encoder.embed_goals(texts)


def index_of(functions, encoder, previous=None, lacking=(), asked=None):
    def vectors(texts):
        if asked is not None:
            asked.extend(texts)
        return cached_vectors(encoder, [text for text in texts if text not in lacking])

    return Index(functions, encoder, vectors, previous)


def results(index, goal, min_score=None):
    ranking = index.rank([goal], None, limit=8, min_score=min_score)
    return [(index.functions[p].path, ranking.score(p), ranking.reasons(p)) for p in ranking.order.tolist()]


def paths(index, goal):
    return [path for path, _, _ in results(index, goal)]


def test_bm25_agrees_with_rank_bm25_on_one_field():
    draw = random.Random(1)
    words = [a + b + "x" for a in "bcdfg" for b in "aeiou"]
    documents = [draw.choices(words, range(1, 26), k=draw.randint(2, 15)) for _ in range(200)]
    fields = [Fields("", "", "", " ".join(document), "", "") for document in documents]
    ours = bm25.Bm25(Bags.of(fields, np.full(len(fields), -1), None))
    oracle = BM25Okapi(documents, k1=bm25.K1, b=bm25.B)
    # The formulas differ only in the IDF: ours adds one inside the logarithm, so it is never negative.
    holders = {word: sum(word in document for document in documents) for word in words}
    oracle.idf = {word: np.log(1 + (200 - count + 0.5) / (count + 0.5)) for word, count in holders.items()}
    for _ in range(30):
        goal = draw.sample(words, 3)
        scores = ours.scores({ours.terms[word]: 1.0 for word in goal})
        np.testing.assert_allclose(scores, oracle.get_scores(goal), rtol=1e-5)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("getHTTPStatus listURLs get_status", "get http status list urls get status"),
        ("Straße ＡＢＣ", "strasse abc"),
        ("天気予報 order_42", "天気 気予 予報 order 42"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
    ],
)
def test_words(text, words):
    assert words_of(text) == words.split()


def test_an_index_built_from_another_is_the_same_as_a_fresh_one(any_encoder):
    draw = random.Random(2)
    edits = [
        function("send_email", "Deliver a letter by owl.", ["write to Ann", "mail the team"]),
        function("get_weather", "Say whether it rains.", ["do I need a coat"]),
        function("_", ""),
    ]
    pool = FUNCTIONS + list(functions_of(edits))
    index = None
    for step in range(14):
        chosen = draw.sample(pool, draw.choice([0, 1, 2, 15, len(pool)]))
        # Vectors only ever arrive, so every other step has some missing and the next has them all.
        functions = index.functions if step % 2 else list({own.path: own for own in chosen}.values())
        held = {text for own in (index.functions if index else ()) for text in embedding_texts(own)}
        texts = {text for own in functions for text in embedding_texts(own)}
        lacking = set() if step % 2 else set(sorted(texts - held)[::3])
        index = index_of(functions, any_encoder, index, lacking)
        fresh = index_of(functions, any_encoder, None, lacking)
        for goal in GOALS:
            assert results(index, goal) == results(fresh, goal)
            assert results(index, goal, 0) == results(fresh, goal, 0)


def test_another_process_gives_the_same_results(fast_encoder):
    code = (
        "from tests.search.test_index import *; from toolsearch.search.encoders import load_encoder\n"
        "print([results(index_of(FUNCTIONS, load_encoder('fast')), goal, 0) for goal in GOALS[:3]])"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7", "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}
    other = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, check=True)
    ours = [results(index_of(FUNCTIONS, fast_encoder), goal, 0) for goal in GOALS[:3]]
    assert other.stdout.decode().strip() == str(ours)


def test_threads_get_the_same_results(fast_encoder):
    index = index_of(FUNCTIONS, fast_encoder)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda goal: results(index, goal), GOALS * 8))
    assert found == [results(index, goal) for goal in GOALS] * 8


def test_only_what_is_new_is_fetched(fast_encoder):
    (new,) = functions_of([function("feed_fish", "Feed the fish.")])
    asked = []
    index_of([new, *FUNCTIONS], fast_encoder, index_of(FUNCTIONS, fast_encoder), asked=asked)
    assert asked == embedding_texts(new)


@pytest.mark.parametrize("share", [1, 2, 30])
def test_a_function_that_is_not_embedded_yet_is_found_by_its_words(encoder, share):
    waiting = [own for place, own in enumerate(FUNCTIONS) if place % share == 0 or "refund" in own.path]
    index = index_of(FUNCTIONS, encoder, lacking={text for own in waiting for text in embedding_texts(own)})
    assert paths(index, "refund a payment")[0] == "shop.refund_payment"
    assert paths(index, "translate this text")[0] == "translate_text"


def test_a_model_without_fitted_weights_still_ranks(encoder):
    index = index_of(FUNCTIONS, Watched(encoder, name="someone/some-model"))
    assert paths(index, "is it going to snow tomorrow")[0] == "get_weather"
    assert paths(index, "dim the bedroom lights") == []


def test_inference_is_one_call_and_is_not_repeated(fast_encoder):
    encoder = Watched(fast_encoder)
    index = index_of(FUNCTIONS, encoder)
    paths(index, "load send_email and shop.get_order")
    assert encoder.calls == []
    paths(index, "cancel my order")
    paths(index_of(FUNCTIONS[1:], encoder, index), "cancel my order")
    assert encoder.calls == [["cancel my order"]]
    paths(index_of(FUNCTIONS, encoder), "cancel my order")  # Another catalog learns nothing from this one.
    index.rank(["close it and tell Ann", "book a room"], None, limit=8, min_score=None)
    paths(index, " ".join(f"Do step number{step}." for step in range(500)))
    assert [len(texts) for texts in encoder.calls] == [1, 1, 3, MAX_CLAUSES]


def test_a_goal_is_read_whole_beside_its_clauses_when_a_function_searched_has_examples(fast_encoder):
    goal, clauses = "close an issue and send an email", ["close an issue", "send an email"]
    functions = list(functions_of([*WORKPLACE, function("page", "Page someone.", ["wake the on-call"])]))
    others = np.array([not own.examples for own in functions])
    for allowed, read in ((others, clauses), (None, [goal, *clauses])):
        encoder = Watched(fast_encoder)
        index_of(functions, encoder).rank([goal], allowed, limit=8, min_score=None)
        assert encoder.calls == [read]


def test_a_thousand_goals_are_remembered_exactly_and_cost_a_catalog_no_memory(fast_encoder):
    encoder = Watched(fast_encoder)
    vectors, goals = GoalVectors(encoder), [f"goal {n}" for n in range(1024)]
    first, again = vectors.of(goals), vectors.of(goals)
    assert encoder.calls == [goals]
    assert all(np.array_equal(first[goal], again[goal]) for goal in goals)
    assert np.array_equal(again[goals[0]], on_grid(fast_encoder.embed_goals(goals[:1]))[0])
    assert index_of(FUNCTIONS[:1], fast_encoder).nbytes < 20_000


def test_any_text_gets_a_sound_ranking(fast_encoder):
    draw = random.Random(3)
    pieces = [*"aZ_-./:,;!? \n\t0é\u0301ß天メー한ع\u200b😀ǅ½", " and ", "get_order", "order", "the", "PR"]
    goals = ["".join(draw.choices(pieces, k=draw.randint(1, 30))) for _ in range(150)]
    goals += ["a" * 16_000, "aB" * 8000, "a." * 8000, ", and" * 3200, "get_order " * 1600]
    odd = [function(f"f{n}", goal, [goal], **{goal: goal}) for n, goal in enumerate(goals[:20])]
    functions = FUNCTIONS + list(functions_of(odd))
    for index in (index_of(functions, None), index_of(functions, fast_encoder)):
        for goal in goals:
            allowed = np.array([draw.random() < 0.7 for _ in functions])
            min_score = draw.choice([None, 0, 0.3])
            ranking = index.rank([goal], allowed, limit=5, min_score=min_score)
            order = ranking.order.tolist()
            assert len(set(order)) == len(order) and allowed[order].all()
            assert all(0 <= ranking.score(p) <= 1 and isinstance(ranking.reasons(p), list) for p in order[:3])
            if min_score == 0:
                assert len(order) == allowed.sum()


def test_nbytes_is_near_what_the_index_holds(fast_encoder):
    functions = list(
        functions_of([function(f"do_{n}", f"Handle case {n} of kind {n % 7}.") for n in range(2000)])
    )
    vector = fast_encoder.embed(["any"])[0]
    Index(functions[:1], fast_encoder, lambda texts: {})
    tracemalloc.start()
    index = Index(functions, fast_encoder, lambda texts: dict.fromkeys(texts, vector))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 0.8 < index.nbytes / held < 1.3
