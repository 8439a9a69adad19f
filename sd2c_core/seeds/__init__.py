"""Hold what the user said about their clusters, and find their seeds in the documents.

A seed is a word or phrase that the documents of a cluster use.

- `definition` describes one cluster, `clusters` holds the user's list of them, and `normalisation`
  checks that list. `numbering` gives each its code for exports, and `syntax` reads and writes the
  list as text.
- `labels` and `audit_sample` hold the user's yes or no on single documents.
- `patterns` compiles a seed, `search` finds it among the tokens, and `matches` counts and weighs
  the occurrences by document and by cluster.
- `text_settings` keeps a text that holds a seed from being set apart as a non-answer.
- `diagnostics` words the warnings about seeds, and `name_seeds` takes seeds from names.
"""

from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.definition import NO_CLUSTER, Cluster, is_exclusion, make_unused_name
from sd2c_core.seeds.descriptions import describe_cluster, hash_definitions
from sd2c_core.seeds.diagnostics import (
    ONLY_PUNCTUATION,
    describe_missed_forms,
    diagnose_seeds,
    find_excluded_seeds,
    find_similar_spellings,
)
from sd2c_core.seeds.matches import (
    SeedMatches,
    SeedWeights,
    list_typed_seeds,
    match_seeds,
    order_clusters_by_seeds,
)
from sd2c_core.seeds.name_seeds import suggest_seeds_from_names, take_seeds_from_names
from sd2c_core.seeds.normalisation import PALETTE_SIZE, tidy_words
from sd2c_core.seeds.numbering import (
    NumberError,
    is_cluster_number,
    join_histories,
    set_typed_number,
)
from sd2c_core.seeds.patterns import (
    SeedPattern,
    compile_seed,
    parse_refused_forms,
    set_refused_forms,
    strip_seed_syntax,
)
from sd2c_core.seeds.search import count_matched_forms, find_hits
from sd2c_core.seeds.syntax import (
    CODE_FENCE,
    format_seeds,
    format_words,
    has_file_syntax,
    parse_cluster_line,
    parse_seeds,
    parse_words,
)
from sd2c_core.seeds.text_settings import add_seed_symbols

__all__ = [
    "CODE_FENCE",
    "NO_CLUSTER",
    "ONLY_PUNCTUATION",
    "PALETTE_SIZE",
    "Cluster",
    "NumberError",
    "SeedMatches",
    "SeedPattern",
    "SeedWeights",
    "Seeds",
    "add_seed_symbols",
    "compile_seed",
    "count_matched_forms",
    "describe_cluster",
    "describe_missed_forms",
    "diagnose_seeds",
    "find_excluded_seeds",
    "find_hits",
    "find_similar_spellings",
    "format_seeds",
    "format_words",
    "has_file_syntax",
    "hash_definitions",
    "is_cluster_number",
    "is_exclusion",
    "join_histories",
    "list_typed_seeds",
    "make_unused_name",
    "match_seeds",
    "order_clusters_by_seeds",
    "parse_cluster_line",
    "parse_refused_forms",
    "parse_seeds",
    "parse_words",
    "set_refused_forms",
    "set_typed_number",
    "strip_seed_syntax",
    "suggest_seeds_from_names",
    "take_seeds_from_names",
    "tidy_words",
]
