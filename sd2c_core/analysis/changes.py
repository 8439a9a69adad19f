"""What the user changed between two states, in words."""

from sd2c_core.base.errors import counted, only, quoted
from sd2c_core.base.settings import Settings
from sd2c_core.models.run import Inputs
from sd2c_core.seeds.clusters import Cluster, Seeds

_SETTING_NAMES = {"other": "Leftovers", "method": "Method", "encoder": "Encoder"}


def changes_between(earlier: Inputs, later: Inputs) -> list[str]:
    return [
        *seed_changes(earlier.seeds, later.seeds),
        *setting_changes(earlier.settings, later.settings),
        *only(earlier.settings.text.rules != later.settings.text.rules, "Newer rules for reading"),
        *only(earlier.view.text_columns != later.view.text_columns, "Other text columns"),
        *only(earlier.view.where != later.view.where, "Another choice of rows"),
        *only(earlier.view.waves != later.view.waves, "Other waves"),
    ]


def seed_changes(earlier: Seeds, later: Seeds) -> list[str]:
    old, changes = {cluster.key: cluster for cluster in earlier.clusters}, []
    for new in later.clusters:
        if (was := old.pop(new.key, None)) is None:
            changes.append(f'New cluster "{new.name}": {", ".join(new.words) or "no seed words"}')
        elif edits := _edits(was, new):
            changes.append(f'"{new.name}": {"; ".join(edits)}')
    for key, cluster in old.items():
        if key in later.position_of:
            changes.append(f'Merged "{cluster.name}" into "{later.names[later.position_of[key]]}"')
        else:
            changes.append(f'Removed "{cluster.name}"')
    before, after = earlier.corrections, later.corrections
    corrected = sum(before.get(id_) != after.get(id_) for id_ in before.keys() | after.keys())
    return changes + only(corrected, f"{counted(corrected, 'correction')} changed")


def setting_changes(earlier: Settings, later: Settings) -> list[str]:
    old, changes = earlier.flat(), []
    for name, new in later.flat().items():
        if old[name] != new:
            title = _SETTING_NAMES.get(name, f"Setting {name}")
            is_list = isinstance(new, tuple)
            was, now = (_in_words(name, value) for value in (old[name], new))
            changes.append(f"{title} changed" if is_list else f"{title}: {was} → {now}")
    return changes


def _in_words(name: str, value: object) -> str:
    return "sort everything" if (name, value) == ("other", 0) else str(value).split("/")[-1]


def _edits(was: Cluster, new: Cluster) -> list[str]:
    added = [word for word in new.words if word not in was.words]
    removed = [word for word in was.words if word not in new.words]
    return [
        *only(was.name != new.name, f'renamed from "{was.name}"'),
        *only(added, f"added {quoted(added)}"),
        *only(removed, f"removed {quoted(removed)}"),
        *only(was.strictness != new.strictness, "strictness changed"),
        *only(was.parent != new.parent, f'under "{new.parent}"' if new.parent else "on its own"),
        *only(was.note != new.note, "note changed"),
        *only(was.locked != new.locked, "locked" if new.locked else "unlocked"),
    ]
