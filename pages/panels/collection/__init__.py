"""This package holds the panels of the Collection page.

`sources` opens a collection, and `overview` shows the open one. Within the overview,
`read_options` changes how its file is parsed, `columns` how its columns are read, and `preparation`
which rows and words are used.
"""
