"""Define the records in a collection's folder, and read and write their files.

    collection.json       its name, and how its table is read (`metadata.py`)
    table.parquet         the user's table (`tables.py`)
    waves/ID.parquet      files that were added later (`waves.py`)
    seed_sets/ID.json     seeds, settings and labels, with the history for Undo (`seed_sets.py`)
    runs/ID/              one finished training (`runs.py`)
    cache/                arrays that can be computed again (`feature_cache.py`)

`folders.py` makes and checks the ids, `list_edits.py` merges an edit into a stored list, and
`remembered.py` keeps what was read in memory. A *seed set* is one saved list of clusters with their
*seeds* (keywords). Nothing here takes a lock: `Collection` does that.
"""
