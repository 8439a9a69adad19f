import random

import numpy as np
import pytest
from tickets import SEEDS, prepared, tickets

from sd2c_core import pipeline
from sd2c_core.assignment.seeded_em import run_seeded_em
from sd2c_core.base.settings import Settings
from sd2c_core.inspection.preview import make_preview
from sd2c_core.pipeline import ClusteringTask
from sd2c_core.reading.corpus import Corpus
from sd2c_core.reading.demo import DEMO_SEEDS, load_demo_table
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.syntax import parse_seeds


@pytest.fixture(scope="module")
def demo():
    return pipeline.prepare(Corpus.from_table(load_demo_table()), Settings().text)


def test_one_common_seed_does_not_stop_the_rounds():
    seeds = Seeds.from_dict({**SEEDS, "Food": ["pizza", "today", "really"]})
    features = prepared(tickets(150)["text"])
    seed_features = ClusteringTask(features, seeds, Settings()).build_seed_features(encoded=None)
    assert not run_seeded_em(seed_features, Settings(other=0)).drifted


def test_a_theme_takes_its_synonyms_but_not_a_background_without_themes():
    rng = random.Random(0)
    manners, topics = "friendly kind polite".split(), [f"topic{n}" for n in range(150)]
    texts = []
    for number in range(4000):
        sentence = f"the nurses were {' and '.join(rng.sample(manners, rng.choice([1, 1, 2])))}"
        texts.append(" ".join(rng.sample(topics, 8)) + f". {sentence}" * (number % 5 == 0))
    features = prepared(texts, language="en")
    seeds = Seeds.from_dict({"Manner": ["friendly", "kind"], "Rare": ["topic1"]})
    result = pipeline.preview_clustering(ClusteringTask(features, seeds, Settings()))
    mentions = result.expand_to_rows(result.assignment.mentions, False)
    about_nurses = np.array(["nurses" in text for text in texts])
    assert mentions[about_nurses, 0].all()
    assert mentions[~about_nurses, 0].mean() < 0.02
    assert list(mentions[:, 1]) == ["topic1" in text.replace(".", "").split() for text in texts]


def test_the_preview_diagnoses_each_seed(features):
    seeds = Seeds.from_dict(
        {
            "Billing": ["invoice", "refnud", "charg*", "the", "fee"],
            "Delivery": ["parcel", "courier", "van", "fee"],
            "Pizza": [],
        }
    )
    preview = make_preview(ClusteringTask(features, seeds, Settings()))
    reports = {report.word: report for report in preview.reports["Billing"]}
    assert (reports["refnud"].n_rows, reports["refnud"].similar_words) == (0, ["refund"])
    assert reports["charg*"].forms == ["charged"]
    assert reports["the"].warnings[0] == "too common: in 100% of all documents"
    assert reports["fee"].warnings == ['shared with "Delivery"']
    assert "pizza" in preview.suggestions["Pizza"]
    assert set(preview.suggestions["Delivery"]) <= set(
        "late tracking package doorstep shipped warehouse depot".split()
    )


def test_the_preview_flags_misplaced_seeds_and_twin_clusters(features):
    seeds = Seeds.from_dict(
        {
            "A": ["invoice", "refund", "fee"],
            "B": ["parcel", "courier", "van", "late", "price"],
            "C": ["login"],
            "D": ["login"],
        }
    )
    preview = make_preview(ClusteringTask(features, seeds, Settings()))
    assert preview.reports["B"][-1].warnings == ['mostly found in "A"']
    assert 'Hard to tell apart from "D".' in preview.clusters[2].warnings


def test_a_cluster_is_flagged_only_when_mostly_inferred(features):
    seeds = Seeds.from_dict({**SEEDS, "Food": ["pizza"]})
    billing, _, _, food = make_preview(ClusteringTask(features, seeds, Settings(other=0))).clusters
    assert food.warnings[0].startswith("Mostly inferred")
    assert not billing.warnings


def test_the_preview_goes_on_when_no_seed_occurs(features):
    preview = make_preview(
        ClusteringTask(features, Seeds.from_dict({"Billing": ["refnud"]}), Settings())
    )
    assert "No seed word occurs" in preview.problem
    assert preview.reports["Billing"][0].similar_words == ["refund"]


@pytest.mark.slow
@pytest.mark.parametrize("encoder", ["words", "lsa"])
def test_no_cluster_of_the_demo_becomes_a_catch_all(demo, encoder):
    seeds = parse_seeds(DEMO_SEEDS)
    assignment = pipeline.train(
        ClusteringTask(demo, seeds, Settings(encoder=encoder)), with_mentions=False
    ).assignment
    for position, name in enumerate(seeds.names):
        assert assignment.has_seed[assignment.cluster == position, position].mean() > 0.3, name
