"""The table of a result, as a download."""

from functools import partial
from typing import Any

import streamlit as st

from sd2c_core.workspace.result import Result


def table_download(
    result: Result,
    label: str,
    suffix: str,
    numbers: bool = False,
    chances: bool = False,
    **more: Any,
) -> None:
    st.download_button(
        label,
        partial(result.table_file, suffix, numbers, chances),
        result.file_name(f"-clusters{suffix}"),
        icon=":material/download:",
        on_click="ignore",
        disabled=suffix == ".xlsx" and not result.fits_excel,
        **more,
    )
