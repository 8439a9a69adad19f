"""A made-up collection whose right answer is known. Its wording is model-written."""

import random

import numpy as np
import pandas as pd

from sd2c_core import pipeline
from sd2c_core.base.settings import Settings
from sd2c_core.reading.corpus import Corpus
from sd2c_core.seeds.clusters import Seeds

THEMES = {
    "Billing": "invoice refund charged payment receipt overcharged price fee subscription discount",
    "Delivery": "parcel courier late tracking package doorstep shipped warehouse van depot",
    "Login": "password login locked reset username verification browser session token captcha",
    "Food": "pizza tasty salad kitchen spicy dessert menu waiter soup bread",
}
FILLER = "today really please again customer week thing help still morning yesterday team".split()
SEEDS = {
    "Billing": ["invoice", "refund"],
    "Delivery": ["parcel", "courier"],
    "Login": ["password", "login"],
}
SEEDS_FILE = "".join(f"{name}: {', '.join(words)}\n" for name, words in SEEDS.items())


def ticket(luck, theme, words=4):
    chosen = luck.sample(THEMES[theme].split(), words) + luck.sample(FILLER, 3)
    luck.shuffle(chosen)
    return "The " + " ".join(chosen)


def tickets(each=60, themes=tuple(THEMES), seed=0):
    luck = random.Random(seed)
    rows = [
        {
            "id": f"{at:04d}",
            "text": ticket(luck, theme),
            "label": theme,
            "region": luck.choice(["North", "South"]),
            "date": f"{luck.randint(1, 28):02d}/{luck.randint(1, 12):02d}/2025",
        }
        for at, theme in enumerate(themes * each)
    ]
    return pd.DataFrame(rows)


def prepared(texts, **settings):
    return pipeline.prepare(Corpus.of_texts(texts), Settings().changed(settings).text)


def fit(texts, seeds=SEEDS, parent=None, **settings):
    seeds = seeds if isinstance(seeds, Seeds) else Seeds.of(seeds)
    chosen = Settings().changed({"steps": 80, "language": "en", **settings})
    return pipeline.train(
        pipeline.prepare(Corpus.of_texts(texts), chosen.text), seeds, chosen, parent
    )


def main_clusters(run):
    """With every unseeded cluster as "Other"."""
    return np.array(["Other" if name.startswith("Other") else name for name in run.row_clusters])


def share_right(run, table):
    return (main_clusters(run) == table["label"].replace("Food", "Other").to_numpy(str)).mean()
