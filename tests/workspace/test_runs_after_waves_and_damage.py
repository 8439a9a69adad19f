"""Test the runs of a seed set where they meet a new wave, or damage in another seed set."""

import pytest
from tickets import BILLING, LOGIN, study_of, tickets, trained

from sd2c_core.maps.run_description import describe_run
from sd2c_core.workspace import JobQueue, Study, Workspace, find_in_workspace
from sd2c_core.workspace.storage.waves import extend_run


@pytest.fixture
def study(tmp_path):
    return study_of(tmp_path, tickets(30, themes=("Billing", "Delivery", "Login")))


def test_clusters_with_a_parent_learn_from_a_new_wave(study):
    collection = study.collection
    for key in (BILLING, LOGIN):
        study.set_parent(key, "Account")
    first = trained(study)
    collection.add_wave(tickets(20, seed=1), "Later")
    features = study.load_features()
    extended = extend_run(first, features.documents).attach_view(collection.view)
    collection.add_run(describe_run(extended, features, first, quick_map=True))
    assert "pizza" not in first.model.vocabulary.terms.to_pylist()
    assert "pizza" in trained(study).model.vocabulary.terms.to_pylist()


@pytest.mark.parametrize("file", ["run.json", "assignment.cluster.npy"])
def test_a_damaged_run_is_named_with_its_seed_set(study, tmp_path, file):
    collection = study.collection
    other = Study(collection, collection.add_seed_set("Other way", study.seed_set.current_step))
    first = trained(other)
    trained(other)
    (collection.get_run_folder(first.id) / file).write_bytes(b"")
    (item,) = find_in_workspace(JobQueue(Workspace.open(tmp_path)), collection)
    assert item.message.startswith('Run 1 of the seed set "Other way" is left out')
