"""A CUDA GPU encodes and trains as the CPU does. These tests need no download."""

import numpy as np
import pytest
import torch
from tickets import FILLER, SEEDS, THEMES, fit, tickets

from sd2c_core.base.progress import ignore_progress
from sd2c_core.features.sentence_encoder import SentenceEncoder

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")
pytestmark = [pytest.mark.cuda, needs_cuda, pytest.mark.trains_afresh]


@pytest.fixture(scope="module")
def untrained_encoder(tmp_path_factory):
    from transformers import BertConfig, BertModel, BertTokenizerFast

    folder = tmp_path_factory.mktemp("encoder")
    words = "[PAD] [UNK] [CLS] [SEP] [MASK]".split() + " ".join(THEMES.values()).split() + FILLER
    (folder / "vocab.txt").write_text("\n".join(dict.fromkeys(words)))
    BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 2}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(("precision", "tolerance"), [("auto", 1e-5), ("bfloat16", 3e-2)])
def test_a_sentence_encoder_gives_the_cpus_vectors(untrained_encoder, table, precision, tolerance):
    def encode_on(device, precision):
        encoder = SentenceEncoder.from_name(untrained_encoder, device, precision, ignore_progress)
        return encoder.encode(list(table["text"]))

    expected = encode_on("cpu", "float32")
    assert expected.std(axis=0).mean() > 0.02
    np.testing.assert_allclose(encode_on("cuda", precision), expected, atol=tolerance)


@pytest.mark.parametrize("method", ["guided", "doc-c", "rep-e", "doc-rep"])
def test_the_gpu_is_chosen_and_assigns_correctly_and_alike_each_time(method):
    table = tickets(40, tuple(SEEDS))
    small_network = {"pretrain_epochs": 60, "epochs": 5, "hidden": "64,64", "batch_size": 32}
    small_network |= {"vector_epochs": 300, "vector_size": 20}
    first, second = (fit(table["text"], method=method, **small_network) for _ in range(2))
    assert first.device.startswith("CUDA GPU")
    assert (first.row_clusters == table["label"]).mean() > 0.9
    np.testing.assert_array_equal(first.embeddings, second.embeddings)
