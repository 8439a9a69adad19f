"""Describe in words how the user changed the seeds, the settings or the data between two runs.

Each function returns short lines for the screen, and none if nothing changed. The run history, the
Undo list and the notice that a result is out of date all show them.

*Seeds* are the user's clusters with their keywords, and a *run* is one training. A *locked* cluster
keeps its documents from run to run. A *wave* is a later file of rows.
"""

from sd2c_core.base.errors import quote_names
from sd2c_core.base.settings import Settings
from sd2c_core.models import RunInputs
from sd2c_core.seeds import Cluster, Seeds

_SETTING_TITLES = {
    "sort_non_answers": "Sort the non-answers",
    "other": "Leftovers",
    "method": "Method",
    "encoder": "Encoder",
}


def list_input_changes(earlier: RunInputs, later: RunInputs) -> list[str]:
    """List every change to the seeds, the settings, and the part of the table that is read."""
    changes = list_seed_changes(earlier.seeds, later.seeds)
    changes += list_setting_changes(earlier.settings, later.settings)
    if earlier.settings.text.rules != later.settings.text.rules:
        changes.append("Newer rules for reading")
    # Only a run from before seeds could match non-answers differs in this and in nothing else.
    old_seeded, new_seeded = (
        inputs.settings.text.seeded_non_answers for inputs in (earlier, later)
    )
    if old_seeded != new_seeded and not changes:
        changes.append("A non-answer that holds a seed is now sorted")
    if earlier.view.text_columns != later.view.text_columns:
        changes.append("Other text columns")
    if earlier.view.chosen_cells != later.view.chosen_cells:
        changes.append("Another choice of rows")
    if earlier.view.keeps_totals != later.view.keeps_totals:
        changes.append(f"Rows of totals are {'counted' if later.view.keeps_totals else 'left out'}")
    if earlier.view.waves != later.view.waves:
        changes.append("Other waves")
    return changes


def list_seed_changes(earlier: Seeds, later: Seeds) -> list[str]:
    """List the clusters that were added, edited, merged or removed.

    Clusters are matched by their key, which a rename does not change.
    """
    changes = []
    unmatched = {cluster.key: cluster for cluster in earlier.clusters}
    for new in later.clusters:
        old = unmatched.pop(new.key, None)
        if old is None:
            changes.append(f'New cluster "{new.name}": {", ".join(new.words) or "no seed words"}')
        elif edits := _list_cluster_edits(old, new):
            changes.append(f'"{new.name}": {"; ".join(edits)}')
    for key, cluster in unmatched.items():
        # A merged cluster's key still leads to the cluster that absorbed it.
        if key in later.position_by_key:
            target_name = later.names[later.position_by_key[key]]
            changes.append(f'Merged "{cluster.name}" into "{target_name}"')
        else:
            changes.append(f'Removed "{cluster.name}"')
    return changes


def list_setting_changes(earlier: Settings, later: Settings) -> list[str]:
    """List each changed setting with its old and new value, or without them if it is a list."""
    changes = []
    old_values = earlier.to_flat_dict()
    for name, new in later.to_flat_dict().items():
        old = old_values[name]
        if old == new:
            continue
        title = _SETTING_TITLES.get(name, f"Setting {name}")
        if isinstance(new, tuple):
            changes.append(f"{title} changed")
        else:
            changes.append(f"{title}: {_format_value(name, old)} → {_format_value(name, new)}")
    return changes


def _format_value(name: str, value: object) -> str:
    """Write a setting's value, keeping only the last part of a path or of a model's name."""
    if name == "other" and value == 0:
        return "sort everything"
    return str(value).split("/")[-1]


def _list_cluster_edits(old: Cluster, new: Cluster) -> list[str]:
    edits = []
    if old.name != new.name:
        edits.append(f'renamed from "{old.name}"')
    if added := [word for word in new.words if word not in old.words]:
        edits.append(f"added {quote_names(added)}")
    if removed := [word for word in old.words if word not in new.words]:
        edits.append(f"removed {quote_names(removed)}")
    if old.strictness != new.strictness:
        edits.append("strictness changed")
    if old.parent != new.parent:
        edits.append(f'under "{new.parent}"' if new.parent else "on its own")
    if old.note != new.note:
        edits.append("note changed")
    if old.locked != new.locked:
        edits.append("locked" if new.locked else "unlocked")
    return edits
