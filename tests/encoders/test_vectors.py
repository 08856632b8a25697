import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.encoders.reference import CUTS, LONG, SHORT, TEXTS, stored_vectors, worst_cosine
from toolsearch.search.encoders.sources import PRESETS, TOKENIZER, cache_folder
from toolsearch.search.encoders.tokens import load_tokenizer


@pytest.mark.parametrize("method", CUTS)
def test_vectors_match_sentence_transformers(encoder, method):
    vectors = getattr(encoder, method)(TEXTS)
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert worst_cosine(vectors, stored_vectors(encoder.name, method)) >= 0.999


def test_a_vector_has_the_same_bits_in_any_batch_on_any_thread(encoder):
    alone = {text: encoder.embed([text]).tobytes() for text in SHORT}
    chance = random.Random(1)
    batches = [chance.choices(SHORT, k=chance.randint(1, 6)) for _ in range(12)]
    with ThreadPoolExecutor(4) as pool:
        for method in (encoder.embed, encoder.embed_goals):
            for batch, rows in zip(batches, pool.map(method, batches), strict=True):
                assert [row.tobytes() for row in rows] == [alone[text] for text in batch]


def test_text_past_the_cut_is_not_read(encoder):
    first, second = encoder.embed_goals([LONG[1], LONG[1] + " then bake a cake" * 1000])
    assert np.array_equal(first, second)


def test_no_texts_give_no_rows(encoder):
    for method in (encoder.embed, encoder.embed_goals, encoder.word_vectors):
        assert method([]).shape == (0, encoder.dimensions)


def test_odd_characters_are_embedded(encoder):
    texts = ["half a pair \ud83d", "\0", " ", "\u200b", "[SEP]<|return|>"]
    assert np.isfinite(encoder.embed_goals(texts)).all()
    assert np.isfinite(encoder.word_vectors(texts)).all()


def test_word_vectors_are_close_for_related_words(encoder):
    words = ["parcel", "package", "violin", "\u200b", "unrefundable"]
    rows = encoder.word_vectors(words)
    parcel, package, violin = rows[:3] / np.linalg.norm(rows[:3], axis=1, keepdims=True)
    assert parcel @ package > parcel @ violin + 0.1
    assert np.array_equal(rows, np.vstack([encoder.word_vectors([word]) for word in words]))


def test_the_slimmed_tokenizer_gives_the_published_one_s_tokens(encoders):
    slim = load_tokenizer(cache_folder() / "models" / encoders["default"].id / TOKENIZER)
    published = load_tokenizer(PRESETS["default"].fetch() / TOKENIZER)
    chance = random.Random(2)
    run_together = [published.decode(chance.sample(range(179_000), 20)).replace(" ", "") for _ in range(2000)]
    for text in TEXTS + run_together:
        assert slim.encode(text).ids == published.encode(text).ids
