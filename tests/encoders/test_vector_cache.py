import subprocess
import sys

import numpy as np
import pytest

from toolsearch.search.vector_cache import cached_vectors

TEXTS = [f"ship crate {number}" for number in range(70)]


def embedded_count(encoder, texts):
    """How many of `texts` were not on disk. Also checks every vector."""
    steps = [(0, 0)]
    vectors = cached_vectors(encoder, texts, lambda *step: steps.append(step))
    assert np.array_equal([vectors[text] for text in texts], encoder.embed(texts))
    done, to_do = steps[-1]
    assert done == to_do
    return done


def test_only_new_texts_are_embedded(cache, encoders):
    assert embedded_count(encoders["fast"], TEXTS + TEXTS[:5]) == 70
    assert embedded_count(encoders["fast"], [*TEXTS, "", "half a pair \ud83d"]) == 2


def test_two_models_never_share_a_vector(cache, encoders):
    assert [embedded_count(encoder, TEXTS[:3]) for encoder in encoders.values()] == [3, 3]


def test_an_interrupted_run_keeps_what_it_embedded(cache, encoders):
    def interrupt(done, to_do):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_vectors(encoders["fast"], TEXTS, interrupt)
    assert 0 < embedded_count(encoders["fast"], TEXTS) < 70


def test_processes_fill_one_cache_at_once(cache, encoders):
    script = f"""
from toolsearch.search.encoders import load_encoder
from toolsearch.search.vector_cache import cached_vectors
cached_vectors(load_encoder("fast"), {TEXTS})
"""
    processes = [subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) for _ in range(3)]
    for process in processes:
        assert b"not kept" not in process.communicate()[1]
        assert process.returncode == 0
    assert embedded_count(encoders["fast"], TEXTS) == 0


@pytest.mark.parametrize("in_the_way", ["vectors", "vectors/{id}.sqlite"])
def test_a_broken_cache_gives_one_warning_and_the_right_vectors(cache, encoders, caplog, in_the_way):
    path = cache / in_the_way.format(id=encoders["fast"].id)
    path.parent.mkdir(parents=True)
    path.write_text("neither a folder nor a database " * 50)
    assert embedded_count(encoders["fast"], TEXTS) == 70
    [warning] = caplog.messages
    assert str(path) in warning
