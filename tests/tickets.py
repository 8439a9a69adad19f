"""A made-up collection whose right answer is known. Its wording is model-written."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd

from sd2c_core import pipeline
from sd2c_core.base.array_cache import ArrayCache
from sd2c_core.base.arrays import normalise_rows
from sd2c_core.base.settings import Settings
from sd2c_core.counting.tally import Tally
from sd2c_core.labels import LabelRecord, make_move
from sd2c_core.maps.run_description import describe_run
from sd2c_core.maps.sketch import project_by_pca
from sd2c_core.models import apply_learner, make_learner
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.reading.corpus import Corpus, CorpusView
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.workspace import LabelActions
from sd2c_core.workspace.study import list_studies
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
NO_LABELS = LabelRecord()
SEEDS_FILE = "".join(f"{name}: {', '.join(words)}\n" for name, words in SEEDS.items())


def ticket(rng, theme, words=4):
    chosen = rng.sample(THEMES[theme].split(), words) + rng.sample(FILLER, 3)
    rng.shuffle(chosen)
    return "The " + " ".join(chosen)


def tickets(each=60, themes=tuple(THEMES), seed=0):
    rng = random.Random(seed)
    rows = [
        {
            "id": f"{number:04d}",
            "text": ticket(rng, theme),
            "label": theme,
            "region": rng.choice(["North", "South"]),
            "date": f"{rng.randint(1, 28):02d}/{rng.randint(1, 12):02d}/2025",
        }
        for number, theme in enumerate(themes * each)
    ]
    return pd.DataFrame(rows)


def mixed_tickets():
    """With tickets on two themes, copies across wards, blanks, and values in two spellings."""
    rng, plain = random.Random(1), tickets(40)
    both = [f"{ticket(rng, 'Billing', 2)} invoice parcel" for _ in range(30)]
    texts = [*plain["text"], *both, *plain["text"][:4].tolist() * 10, *["", "n/a"] * 3]
    wards = [rng.choice("AB") for _ in texts] + ["Tiny"] * 7
    texts += [*plain["text"][:5], plain["text"][0], both[0]]
    regions = [rng.choice(["North", "North", "north", "South", ""]) for _ in texts]
    return pd.DataFrame({"id": range(len(texts)), "text": texts, "ward": wards, "region": regions})


def prepared(texts, **settings):
    return pipeline.prepare(Corpus.from_texts(texts), Settings().apply_changes(settings).text)


def fit(texts, seeds=SEEDS, previous=None, labels=NO_LABELS, **settings):
    """Train with the labels, and lay them over the run."""
    seeds = seeds if isinstance(seeds, Seeds) else Seeds.from_dict(seeds)
    chosen = Settings().apply_changes({"steps": 80, "language": "en", **settings})
    features = pipeline.prepare(Corpus.from_texts(texts), chosen.text)
    run = pipeline.train(ClusteringTask(features, seeds, chosen, previous, labels=labels))
    return apply_learner(run, make_learner(run, lambda: features, ArrayCache()), labels)


def record_move(run, rows, to_key, record=NO_LABELS):
    """Return the record with these rows of the run moved out of their cluster, and into another."""
    keys = dict(enumerate(cluster.key for cluster in run.seeds.clusters))
    origins = {
        int(run.document_ids[document]): keys.get(run.assignment.cluster[document])
        for document in run.document_of_row[rows]
    }
    return record.append(make_move(run.seeds, origins, to_key, "Moved"))


def move(study, documents, to_key, **options):
    """Move these documents of the study's newest run."""
    run = study.load_run(study.history.newest_id)
    LabelActions(study).move_documents(run, np.asarray(documents), to_key, **options)


def study_of(folder, table, seeds=SEEDS, name="Tickets"):
    corpus = Corpus.from_table(table, CorpusView(("text",)))
    (study,) = list_studies(
        Workspace.open(folder).add_collection(name, corpus, Seeds.from_dict(seeds))
    )
    study.collection.update_text_settings(language="en")
    study.update_settings(steps=60)
    return study


def trained(study):
    """What the worker does, without the wait for a process and for UMAP."""
    inputs, previous, collection = study.inputs, study.previous_run, study.collection
    features, restored = study.load_features(), study.seed_set.current_step.restored_run
    labels = study.seed_set.labels
    task = ClusteringTask(features, inputs.seeds, inputs.settings, previous, labels=labels)
    run = pipeline.train(task).attach_view(inputs.view)
    run = describe_run(run, features, previous, quick_map=True)
    # PCA puts each theme in one tight spot, which a test's loop on the map can rely on.
    run = replace(
        run, coordinates=project_by_pca(normalise_rows(run.embeddings), 2), map_kind="PCA"
    )
    collection.update_seed_set(study.id, lambda now: now.clear_restored_run(restored))
    run = replace(run, seed_set=study.id, previous_id=previous.id if previous else "")
    return study.load_run(collection.add_run(run).id)


def sizes(result, mentions=False):
    return Tally.from_clustering(result, mentions).sizes


def main_clusters(run):
    """With every unseeded cluster as "Other"."""
    return np.array(["Other" if name.startswith("Other") else name for name in run.row_clusters])


def share_right(run, table):
    return (main_clusters(run) == table["label"].replace("Food", "Other").to_numpy(str)).mean()
