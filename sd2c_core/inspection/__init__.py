"""Show the user what their seeds and clusters hold, so that they can judge and improve them.

- `preview` gathers all that the Seeds page shows after an edit. `seed_reports` and `coherence` find
  faults in the seeds (each cluster's keywords), and `advice` says when another setting may serve
  better.
- `examples` picks documents to read, `excerpts` cuts the relevant lines out of them, and
  `explanations` says why one is in its cluster.
- `suggestion_samples` shows what a suggested cluster or word would match, and `cleaning_reports`
  what cleaning removes.
"""

from sd2c_core.inspection.advice import describe_encoder_mismatch, describe_large_other
from sd2c_core.inspection.cleaning_reports import CleaningReport, measure_cleaning
from sd2c_core.inspection.coherence import UNRELATED_SEEDS_WARNING, flag_unrelated_seeds
from sd2c_core.inspection.examples import (
    find_similar_documents,
    search_documents,
    shorten_text,
    sort_by_typicality,
)
from sd2c_core.inspection.excerpts import (
    Excerpt,
    excerpt_first_seed,
    excerpt_passages,
    find_first_seed_span,
    find_passage_spans,
)
from sd2c_core.inspection.explanations import explain_assignment
from sd2c_core.inspection.label_list import ListedLabel, list_labels
from sd2c_core.inspection.model_verdicts import ModelVerdicts
from sd2c_core.inspection.preview import (
    Preview,
    compute_quick_clustering,
    make_preview,
    preview_seeds_only,
)
from sd2c_core.inspection.seed_reports import SeedReport, build_seed_reports
from sd2c_core.inspection.suggestion_samples import (
    ClusterSuggestion,
    WordSuggestion,
    illustrate_clusters,
    illustrate_words,
)

__all__ = [
    "UNRELATED_SEEDS_WARNING",
    "CleaningReport",
    "ClusterSuggestion",
    "Excerpt",
    "ListedLabel",
    "ModelVerdicts",
    "Preview",
    "SeedReport",
    "build_seed_reports",
    "WordSuggestion",
    "compute_quick_clustering",
    "describe_encoder_mismatch",
    "describe_large_other",
    "excerpt_first_seed",
    "excerpt_passages",
    "explain_assignment",
    "find_first_seed_span",
    "find_passage_spans",
    "find_similar_documents",
    "flag_unrelated_seeds",
    "illustrate_clusters",
    "illustrate_words",
    "list_labels",
    "make_preview",
    "measure_cleaning",
    "preview_seeds_only",
    "search_documents",
    "shorten_text",
    "sort_by_typicality",
]
