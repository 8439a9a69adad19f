"""One peer on one collection, as a whole process: run_peer.py NAME COLLECTION SEEDS OUTPUT.

Each peer gets the settings of its own documentation's examples and must sort every document.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

SeedWords = dict[str, list[str]]


def read_seed_words(path: str) -> SeedWords:
    lines = [line for line in Path(path).read_text("utf-8").splitlines() if line and line[0] != "#"]
    pairs = (line.rsplit(": ", 1) for line in lines)
    return {name: [word.strip() for word in words.split(",")] for name, words in pairs}


def keywords(texts: list[str], seeds: SeedWords) -> np.ndarray:
    """The cluster with the most stemmed seed occurrences; no answer without one."""
    import re

    import Stemmer

    stem = Stemmer.Stemmer("english").stemWords
    wanted = [set(stem(words)) for words in seeds.values()]
    documents = (stem(re.findall(r"\w+", text.lower())) for text in texts)
    counts = np.array([[sum(map(own.__contains__, doc)) for own in wanted] for doc in documents])
    return np.where(counts.any(axis=1), counts.argmax(axis=1), -1)


def corex(texts: list[str], seeds: SeedWords) -> np.ndarray:
    from corextopic import corextopic
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(stop_words="english", max_features=20000, binary=True)
    counts = vectorizer.fit_transform(texts)
    anchors = [[w for w in words if w in vectorizer.vocabulary_] for words in seeds.values()]
    model = corextopic.Corex(n_hidden=len(seeds), max_iter=200, seed=1)
    words = list(vectorizer.get_feature_names_out())
    model.fit(counts, words=words, anchors=anchors, anchor_strength=6)
    return np.asarray(model.log_p_y_given_x).argmax(axis=1)


def seeded_lda(texts: list[str], seeds: SeedWords) -> np.ndarray:
    import Stemmer
    import tomotopy
    from sklearn.feature_extraction.text import CountVectorizer

    stem = Stemmer.Stemmer("english").stemWords
    split = CountVectorizer(stop_words="english").build_analyzer()
    model = tomotopy.LDAModel(k=len(seeds), min_cf=5, seed=1)
    for text in texts:
        model.add_doc(stem(split(text)) or ["_"])
    stemmed = [stem(words) for words in seeds.values()]
    for word in {word for words in stemmed for word in words}:
        model.set_word_prior(word, [1.0 if word in words else 0.001 for words in stemmed])
    model.train(500, workers=1)
    return np.array([np.argmax(document.get_topic_dist()) for document in model.docs])


def bertopic(texts: list[str], seeds: SeedWords) -> np.ndarray:
    import torch
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    # bfloat16 more than halves its time on a CPU that supports it, which only flatters the peer.
    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").to(torch.bfloat16)
    topics = [", ".join(words) for words in seeds.values()]
    model = BERTopic(
        embedding_model=encoder, zeroshot_topic_list=topics, zeroshot_min_similarity=-1.0
    )
    found, _ = model.fit_transform(texts)
    # BERTopic renumbers its topics by size; its mapper leads back to the order of the list.
    position = {new: old for old, new in model.topic_mapper_.get_mappings().items()}
    return np.array([position[topic] for topic in found])


PEERS = {"keywords": keywords, "corex": corex, "seeded-lda": seeded_lda, "bertopic": bertopic}

if __name__ == "__main__":
    peer, collection, seeds_file, output = sys.argv[1:]
    seed_words = read_seed_words(seeds_file)
    chosen = PEERS[peer](pd.read_parquet(collection)["text"].fillna("").tolist(), seed_words)
    pd.DataFrame({"cluster": np.array([*seed_words, ""])[chosen]}).to_csv(output, index=False)
