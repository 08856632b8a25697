"""Runs where the `sentence-transformers` extra is installed."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.encoders.reference import CUTS, SHORT, TEXTS, live_vectors, stored_vectors, worst_cosine
from toolsearch.search.encoders import load_encoder
from toolsearch.search.encoders.sources import POOLING, PRESETS, PROMPTS

sentence_transformers = pytest.importorskip("sentence_transformers")


@pytest.mark.parametrize("method", CUTS)
def test_a_preset_and_its_stored_reference_match_the_live_library(encoder, method):
    live = live_vectors(PRESETS[encoder.name].repository, CUTS[method])
    assert worst_cosine(getattr(encoder, method)(TEXTS), live) >= 0.999
    assert worst_cosine(live, stored_vectors(encoder.name, method)) >= 0.99999


@pytest.mark.parametrize("preset", PRESETS)
def test_a_folder_as_the_library_saves_it_runs_on_onnx(preset, cache, tmp_path):
    sentence_transformers.SentenceTransformer(PRESETS[preset].repository).save(str(tmp_path / "saved"))
    encoder = load_encoder(str(tmp_path / "saved"))
    assert encoder.id.startswith("onnx")
    assert worst_cosine(encoder.embed_goals(TEXTS), stored_vectors(preset, "embed_goals")) >= 0.9999


def test_a_hub_name_is_served_by_the_library(encoders):
    encoder = load_encoder(PRESETS["fast"].repository)
    assert encoder.id == load_encoder(PRESETS["fast"].repository).id != encoders["fast"].id
    with ThreadPoolExecutor(2) as pool:
        results = {method: pool.submit(getattr(encoder, method), TEXTS) for method in CUTS}
    for method, result in results.items():
        assert worst_cosine(result.result(), stored_vectors("fast", method)) >= 0.99999
    assert np.array_equal(encoder.embed(TEXTS[:1])[0], results["embed"].result()[0])
    assert np.allclose(encoder.word_vectors(SHORT), encoders["fast"].word_vectors(SHORT), atol=0.001)


def test_a_folder_that_onnx_cannot_run_is_served_by_the_library(model_folder):
    pooling = {"word_embedding_dimension": 384, "pooling_mode": "max"}
    folder = model_folder({POOLING: pooling, PROMPTS: {"prompts": {"query": "query: "}}})
    prompted = live_vectors(folder, CUTS["embed_goals"], [f"query: {text}" for text in SHORT])
    assert worst_cosine(load_encoder(str(folder)).embed_goals(SHORT), prompted) >= 0.99999
