"""A made-up collection whose right answer is known. Its wording is model-written."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd

from sd2c_core import pipeline
from sd2c_core.analysis.describing import describe
from sd2c_core.analysis.tally import Tally
from sd2c_core.base.settings import Settings
from sd2c_core.reading.corpus import Corpus, View
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.workspace.study import studies_of
from sd2c_core.workspace.workspace import Workspace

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
BILLING, DELIVERY, LOGIN = range(3)  # their keys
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


def mixed_tickets():
    """With tickets on two themes, copies across wards, blanks, and values in two spellings."""
    luck, plain = random.Random(1), tickets(40)
    both = [f"{ticket(luck, 'Billing', 2)} invoice parcel" for _ in range(30)]
    texts = [*plain["text"], *both, *plain["text"][:4].tolist() * 10, *["", "n/a"] * 3]
    wards = [luck.choice("AB") for _ in texts] + ["Tiny"] * 7
    texts += [*plain["text"][:5], plain["text"][0], both[0]]
    regions = [luck.choice(["North", "North", "north", "South", ""]) for _ in texts]
    return pd.DataFrame({"id": range(len(texts)), "text": texts, "ward": wards, "region": regions})


def prepared(texts, **settings):
    return pipeline.prepare(Corpus.of_texts(texts), Settings().changed(settings).text)


def fit(texts, seeds=SEEDS, parent=None, **settings):
    seeds = seeds if isinstance(seeds, Seeds) else Seeds.of(seeds)
    chosen = Settings().changed({"steps": 80, "language": "en", **settings})
    return pipeline.train(
        pipeline.prepare(Corpus.of_texts(texts), chosen.text), seeds, chosen, parent
    )


def study_of(folder, table, seeds=SEEDS, name="Tickets"):
    corpus = Corpus.of(table, View(("text",)))
    (study,) = studies_of(Workspace.open(folder).add_collection(name, corpus, Seeds.of(seeds)))
    study.collection.set_text(language="en")
    study.set(steps=60)
    return study


def trained(study):
    """What the worker does, without the wait for a process and for UMAP."""
    inputs, parent, collection = study.inputs, study.parent, study.collection
    features, restored = collection.features(), study.seed_set.step.restored_run
    run = pipeline.train(features, inputs.seeds, inputs.settings, parent).on(inputs.view)
    run = replace(describe(run, features, parent, quick_map=True), map_kind="PCA")
    collection.change_seed_set(study.id, lambda now: now.trained_from(restored))
    return collection.add_run(replace(run, seed_set=study.id, parent=parent.id if parent else ""))


def sizes(result, mentions=False):
    return Tally.of(result, mentions).sizes


def main_clusters(run):
    """With every unseeded cluster as "Other"."""
    return np.array(["Other" if name.startswith("Other") else name for name in run.row_clusters])


def share_right(run, table):
    return (main_clusters(run) == table["label"].replace("Food", "Other").to_numpy(str)).mean()
