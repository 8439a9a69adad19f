"""Define `sd2c suggest`, which proposes clusters for a collection of texts that has none yet.

It prints a *seeds file*, with a name and a few seeds (keywords) for each cluster, for the user to
edit and give to `sd2c fit`. A language model (--llm) drafts notes and parents too. Imports are
inside the command, so that --help is instant.
"""

from typing import Any, Literal

import click
from click.core import ParameterSource

from sd2c_core.base.errors import pluralise
from sd2c_core.base.settings import MAX_CLUSTERS
from sd2c_core.cli.model_options import MODEL_OPTIONS, parse_chat_model
from sd2c_core.cli.options import READING_OPTIONS, parse_settings
from sd2c_core.cli.steps import load_collection, preload_language_identifier
from sd2c_core.cli.terminal import ProgressPrinter, print_result, print_warnings


@click.command()
@READING_OPTIONS
@click.option(
    "--clusters",
    "n_clusters",
    type=click.IntRange(1, MAX_CLUSTERS),
    metavar="K",
    help="Proposed from the data if not given.",
)
@click.option(
    "--kind",
    type=click.Choice(["topics", "themes"], case_sensitive=False),
    default="topics",
    show_default=True,
    help="Whether a document has one topic, or can hold several themes, as feedback does.",
)
@MODEL_OPTIONS
def suggest(n_clusters: int | None, kind: Literal["topics", "themes"], **options: Any) -> None:
    """Print a seeds file made from the collection alone, or drafted by a language model."""
    from sd2c_core.seeds import Seeds, format_seeds
    from sd2c_core.suggestions import guess_collection_kind, suggest_clusters

    settings = parse_settings(options)
    preload_language_identifier(settings)
    llm = parse_chat_model(options)
    _, features = load_collection(options, settings)
    if llm:
        from sd2c_core.llm import DraftRequest

        if click.get_current_context().get_parameter_source("kind") is ParameterSource.DEFAULT:
            kind = guess_collection_kind(features)
        request = DraftRequest.from_features(features, n_clusters, kind, llm.context)
        draft = request.ask(llm, ProgressPrinter())
        print_warnings(draft.warnings)
        print_result(f"# {' '.join(draft.origin.split())} Check the clusters and edit their words.")
        print_result(format_seeds(Seeds(tuple(draft.clusters)), with_numbers=False), end="")
        return
    seeds = suggest_clusters(features, n_clusters, kind)
    if kind == "topics" and guess_collection_kind(features) == "themes":
        print_warnings(
            ["These documents seem to hold several themes each. If so, try --kind themes."]
        )
    if n_clusters and len(seeds) < n_clusters:
        print_warnings([f"Only {pluralise(len(seeds), 'cluster')} had words of their own."])
    print_result("# Suggested from the collection. Rename the clusters and edit their words.")
    print_result(format_seeds(seeds, with_numbers=False), end="")
