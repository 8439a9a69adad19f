"""Find the rows of a table that hold its documents, which are its different texts."""

import numpy as np

from sd2c_core.base.arrays import Array


def find_first_rows(document_of_row: Array, n_documents: int) -> Array:
    """Return the (documents,) first row that holds each, or -1 if none does."""
    documents, first_rows = np.unique(document_of_row, return_index=True)
    row_of_document = np.full(n_documents, -1)
    row_of_document[documents[documents >= 0]] = first_rows[documents >= 0]
    return row_of_document
