"""Cluster a collection: prepare it, assign main clusters, find mentions, and add the hierarchy.

The user defines clusters by *seeds* (keywords), and a *run* is one training with them. A document
has one *main cluster*, and may *mention* several. Both are found among the *flat* clusters; parents
and subclusters are derived from those once, at the end.
"""

from dataclasses import replace

from sd2c_core.assignment import Clustering, check_subclusters
from sd2c_core.base.arrays import Array
from sd2c_core.base.settings import TextSettings
from sd2c_core.features import Features, build_features
from sd2c_core.models import Model, Run
from sd2c_core.pipeline.held_out import hold_out_labelled
from sd2c_core.pipeline.mentions import find_mentions
from sd2c_core.pipeline.methods import fit_and_assign
from sd2c_core.pipeline.reuse import find_reusable_run, reuse_model
from sd2c_core.pipeline.task import ClusteringTask
from sd2c_core.reading import Corpus
from sd2c_core.text import read_documents


def prepare(corpus: Corpus, settings: TextSettings) -> Features:
    """Tokenise the texts and build the features that do not depend on the seeds."""
    return build_features(read_documents(corpus.get_texts(settings), settings, corpus.row_mask))


def train(task: ClusteringTask, with_mentions: bool = True) -> Run:
    """Run every stage after `prepare`. Without mentions it is quicker."""
    run = assign(task)
    if with_mentions:
        run = find_mentions(run, task)
    run = add_hierarchy(run, task)
    return replace(run, held_out=hold_out_labelled(task, run))


def assign(task: ClusteringTask) -> Run:
    """Return a run in which each document has its main cluster among the flat ones."""
    reusable = find_reusable_run(task)
    return fit_and_assign(task) if reusable is None else reuse_model(reusable, task)


def add_hierarchy(run: Run, task: ClusteringTask) -> Run:
    """Extend a flat run to the user's parents and subclusters, if there are any."""
    seeds = task.seeds
    if not seeds.children:
        return run
    classifier = task.fit_subclusters(run.assignment)
    model = replace(run.model, seeds=seeds, subcluster_classifier=classifier)
    assignment = model.apply_hierarchy(task.features.documents, run.assignment)
    notes = run.notes + check_subclusters(seeds, assignment)
    return replace(
        run, seeds=seeds, names=model.names, assignment=assignment, model=model, notes=notes
    )


def apply_model(model: Model, corpus: Corpus) -> tuple[Clustering, Array]:
    """Cluster new texts with a trained model, and return the result and their embeddings."""
    settings = model.settings.text
    documents = read_documents(corpus.get_texts(settings), settings, corpus.row_mask)
    assignment, embeddings = model.predict(documents)
    clustering = Clustering(
        model.seeds,
        model.names,
        assignment,
        documents.document_of_row,
        documents.ids,
        model_labels=model.model_labels and model.model_labels.select(documents.ids),
    )
    return clustering, embeddings
