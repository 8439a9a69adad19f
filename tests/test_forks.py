"""Test SD2C in the workers of a `multiprocessing.Pool` that was forked after it had been used."""

import multiprocessing
import threading
from importlib import import_module

import numpy as np
import pytest
import torch
from tickets import SEEDS

from sd2c_core import SD2C
from sd2c_core.base.arrays import get_thread_pool

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork.*:DeprecationWarning")
HUNG_SECONDS = 120
LOCKS = [
    ("sd2c_core.features.sentence_encoder", "_encoding_lock"),
    ("sd2c_core.llm.reply_log", "_append_lock"),
    ("sd2c_core.text.languages", "_identifier_lock"),
]


def call_in_fork(function, *arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(function, arguments).get(HUNG_SECONDS)


def fit_and_predict(texts):
    return SD2C(SEEDS, device="cpu", settings={"steps": 20}).fit_predict(texts)


def add_in_torch():
    return torch.ones(10**6).exp().log().sum().item()


def take_lock(module, name):
    return getattr(import_module(module), name).acquire(blocking=False)


def test_a_fork_predicts_and_fits_as_its_parent_does(table, monkeypatch):
    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "true")
    texts = table["text"].tolist()
    estimator = SD2C(SEEDS, device="cpu", settings={"steps": 20}).fit(texts)
    # A pool that has not started all its threads yet would start one in the child.
    barrier = threading.Barrier(get_thread_pool()._max_workers)
    list(get_thread_pool().map(lambda _: barrier.wait(HUNG_SECONDS), range(barrier.parties)))
    np.testing.assert_array_equal(call_in_fork(estimator.predict, texts), estimator.labels_)
    np.testing.assert_array_equal(call_in_fork(fit_and_predict, texts), estimator.labels_)


def test_torch_works_in_a_fork_after_it_used_several_threads():
    n_threads = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        expected = add_in_torch()
        assert call_in_fork(add_in_torch) == pytest.approx(expected)
    finally:
        torch.set_num_threads(n_threads)


@pytest.mark.parametrize(("module", "name"), LOCKS)
def test_a_lock_that_another_thread_holds_is_free_in_a_fork(module, name):
    is_held, has_forked = threading.Event(), threading.Event()

    def hold_lock():
        with getattr(import_module(module), name):
            is_held.set()
            has_forked.wait(0.3)

    threading.Thread(target=hold_lock).start()
    is_held.wait()
    assert call_in_fork(take_lock, module, name)
    has_forked.set()
