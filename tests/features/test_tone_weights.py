"""The built-in tone model, and its cache. All texts are model-written."""

import os

import numpy as np
import pytest

from sd2c_core.base.array_cache import ArrayCache, make_cache_key
from sd2c_core.base.progress import ignore_progress
from sd2c_core.features import TONE_MODEL
from sd2c_core.findings import TONES, MentionPassages, has_tones, tone


def make_passages(texts):
    indices = np.arange(len(texts))
    return MentionPassages(indices, 0 * indices, indices, texts, indices.astype(np.uint64))


@pytest.mark.slow
@pytest.mark.skipif(os.environ.get("HF_HUB_OFFLINE") == "1", reason="It downloads a model.")
def test_plain_facts_are_neutral_and_calls_for_a_change_are_negative():
    tone_by_text = {
        "I handed in the essay on a Friday.": "unclear",
        "We took the ferry at noon.": "unclear",
        "Nobody answered the phone.": "negative",
        "More evening buses please.": "negative",
        "The seminars were a joy.": "positive",
    }
    codes = make_passages(list(tone_by_text)).compute_codes(ArrayCache(), "cpu", ignore_progress)
    assert [TONES[code] for code in codes] == list(tone_by_text.values())


def test_tones_that_were_cached_under_other_weights_are_not_shown(tmp_path, monkeypatch):
    cache, passages = ArrayCache(tmp_path), make_passages(["We took the ferry."])
    cache.save(make_cache_key("tones", TONE_MODEL), {"ids": passages.ids, "leanings": np.r_[-5.0]})
    assert not has_tones(cache)
    monkeypatch.setattr(tone, "predict_tones", lambda texts, *_: np.zeros(len(texts), int))
    passages.compute_codes(cache, "cpu", ignore_progress)
    assert has_tones(cache) and list(passages.load_codes(cache)) == [tone.POSITIVE]
    monkeypatch.setattr(tone, "load_tone_weights", lambda: np.zeros((2, 3)))
    assert not has_tones(cache) and list(passages.load_codes(cache)) == [tone.NO_TONE]
