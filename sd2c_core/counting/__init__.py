"""Count a table's rows by cluster, and estimate how right those counts are.

- `tally` is the only counter. It takes a `row_filter`, weights and respondents from `survey`, and
  groups of rows from `groups`, and gives one `cluster_count` for each cluster.
- `audit` reads the labels that a person gave to a random sample of rows, and `prevalence` turns
  them into corrected counts with intervals. `label_tables` takes such labels from a DataFrame.
- `readership` says how much a language model read, `model_decisions` where its labels hold, and
  `uneven_reading` whether groups were read too unequally to be compared.
- `code_columns` finds the columns that must be hidden from that person.
- `comparisons` says how two clusterings differ, and `input_changes` how their inputs differ.
"""

from sd2c_core.counting.audit import (
    READERS_LEGEND,
    Audit,
    describe_estimate,
    tabulate_estimates,
    tabulate_readers,
)
from sd2c_core.counting.cluster_count import ClusterCount
from sd2c_core.counting.code_columns import find_code_columns
from sd2c_core.counting.comparisons import (
    MembershipChange,
    Movement,
    compare_counts,
    compare_main_clusters,
    compare_memberships,
    cross_tabulate,
)
from sd2c_core.counting.contest import (
    Contest,
    collect_training_labels,
    find_losing_models,
    hold_contests,
)
from sd2c_core.counting.groups import (
    MAX_SEGMENTS,
    PERIODS,
    PLACEHOLDER_GROUPS,
    Periods,
    count_values,
    find_grouping_columns,
    group_by_period,
    group_into_segments,
    group_into_waves,
    list_grouping_notes,
    mark_choices,
    name_stretch,
)
from sd2c_core.counting.inference import (
    Estimates,
    compare_exactly,
    compare_shares,
    fit_effects,
    fit_trends,
)
from sd2c_core.counting.input_changes import (
    list_input_changes,
    list_seed_changes,
    list_setting_changes,
)
from sd2c_core.counting.label_tables import (
    ContradictionError,
    ContradictionPolicy,
    LabelImport,
    estimate_from_table,
    get_label_values,
    import_answers,
    import_sample,
    import_ticks,
)
from sd2c_core.counting.model_decisions import mark_model_decisions
from sd2c_core.counting.prevalence import (
    EXTRA_AUDIT_ROWS,
    MIN_AUDIT_ROWS,
    Interval,
    PrevalenceEstimate,
    keep_checked,
)
from sd2c_core.counting.probabilities import compute_audit_proba, require_proba
from sd2c_core.counting.readership import Readership, describe_outdated_labels
from sd2c_core.counting.row_filter import RowFilter
from sd2c_core.counting.survey import SMALL_BASE, CountingUnits, GroupTotals, Survey, SurveyDesign
from sd2c_core.counting.tally import BY_LANGUAGE_MODEL, Tally
from sd2c_core.counting.uneven_reading import (
    Split,
    are_read_alike,
    describe_uneven_reading,
    split_off_groups,
)

__all__ = [
    "BY_LANGUAGE_MODEL",
    "EXTRA_AUDIT_ROWS",
    "MAX_SEGMENTS",
    "MIN_AUDIT_ROWS",
    "PERIODS",
    "PLACEHOLDER_GROUPS",
    "READERS_LEGEND",
    "SMALL_BASE",
    "Audit",
    "ClusterCount",
    "Contest",
    "ContradictionError",
    "ContradictionPolicy",
    "CountingUnits",
    "Estimates",
    "GroupTotals",
    "Interval",
    "LabelImport",
    "MembershipChange",
    "Movement",
    "Periods",
    "PrevalenceEstimate",
    "Readership",
    "RowFilter",
    "Split",
    "Survey",
    "SurveyDesign",
    "Tally",
    "are_read_alike",
    "collect_training_labels",
    "compare_counts",
    "compare_exactly",
    "compare_main_clusters",
    "compare_memberships",
    "compare_shares",
    "compute_audit_proba",
    "count_values",
    "cross_tabulate",
    "describe_estimate",
    "describe_outdated_labels",
    "describe_uneven_reading",
    "estimate_from_table",
    "find_code_columns",
    "find_grouping_columns",
    "find_losing_models",
    "fit_effects",
    "fit_trends",
    "get_label_values",
    "group_by_period",
    "group_into_segments",
    "group_into_waves",
    "hold_contests",
    "import_answers",
    "import_sample",
    "import_ticks",
    "keep_checked",
    "list_grouping_notes",
    "list_input_changes",
    "list_seed_changes",
    "list_setting_changes",
    "mark_choices",
    "name_stretch",
    "mark_model_decisions",
    "require_proba",
    "split_off_groups",
    "tabulate_estimates",
    "tabulate_readers",
]
