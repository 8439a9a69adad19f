"""The choices before training. All but the encoder are folded away."""

from typing import Any

import streamlit as st

from pages.shared.inputs import button, saved
from pages.shared.place import serves_this_machine_only
from sd2c_core.base.progress import duration
from sd2c_core.base.settings import DEVICES, PUBLISHED_METHODS
from sd2c_core.features.sentences import (
    ENGLISH_MODEL,
    MULTILINGUAL_MODEL,
    sentence_encoders_installed,
)
from sd2c_core.network.estimates import estimated_seconds
from sd2c_core.workspace.study import Study
from sd2c_core.workspace.work import NAMED_ENCODERS

METHOD_NAMES = {
    "guided": "Guided SD2C (recommended)",
    **{name: f"As published: {name}" for name in PUBLISHED_METHODS},
}
_SHARED = {"random_state": "Random state", "batch_size": "Batch size"}
_GUIDED = {"steps": "Training steps"}
_PUBLISHED = {
    "pretrain_epochs": "Pretraining epochs",
    "epochs": "Fine-tuning epochs",
    "learning_rate": "Learning rate",
    "lambda_clustering": "λ for clustering",
    "lambda_constraint": "λ for the constraint",
    "alpha": "α",
    "doc_share": "Doc's share in doc-rep",
    "hidden": "Hidden layers",
}
_VECTORS = {
    "vector_size": "Word vector size",
    "window": "Window",
    "vector_epochs": "Word vector epochs",
}


def speed_or_accuracy(study: Study) -> None:
    settings, features = study.settings, study.collection.features()
    pretrained = (
        ENGLISH_MODEL if features.documents.settings.language == "en" else MULTILINGUAL_MODEL
    )
    choices = {"auto": "Standard", pretrained: "More accurate, slower"}
    choices.setdefault(settings.encoder, "The encoder in the advanced settings")
    seconds = [estimated_seconds(features, settings.changed({"encoder": name})) for name in choices]
    times = [f"Roughly {duration(estimate)} on the CPU." for estimate in seconds]
    times[1] += (
        " That is the first time only. It downloads a pretrained language model; "
        "your documents stay here."
    )
    if not sentence_encoders_installed():
        times[1] = 'Needs an extra. In the SD2C folder, run: `.venv/bin/pip install ".[encoders]"`'
    saved(
        st.radio,
        "How to read the texts",
        settings.encoder,
        lambda name: study.set(encoder=name),
        options=choices,
        captions=times,
        scope=study.id,
    )


def advanced(study: Study) -> None:
    settings, scope = study.settings, study.id

    def setter(name: str) -> Any:
        return lambda value: study.set(**{name: value})

    def choice(label: str, name: str, options: dict[str, str]) -> None:
        now = getattr(settings, name)
        saved(
            st.selectbox,
            label,
            now,
            setter(name),
            options={now: now} | options,
            scope=scope,
            width=260,
        )

    published = not settings.is_guided
    with st.container(horizontal=True):
        choice("Method", "method", METHOD_NAMES)
        choice("Encoder", "encoder", {name: name.split("/")[-1] for name in NAMED_ENCODERS})
        choice("Device", "device", {name: name for name in DEVICES})
        if published:
            choice("Mask", "mask", {"hard": "hard", "smooth": "smooth"})
            choice(
                "Precision", "precision", {name: name for name in ("auto", "float32", "bfloat16")}
            )
    if serves_this_machine_only():
        own = "" if settings.encoder in NAMED_ENCODERS else settings.encoder
        saved(
            st.text_input,
            "Or another encoder: a word2vec-format file, or a sentence-transformers name or folder",
            own,
            lambda name: study.set(encoder=name.strip() or "auto"),
            scope=scope,
        )
    numbers = (_PUBLISHED if published else _GUIDED) | _SHARED
    numbers |= _VECTORS if settings.encoder_name in ("word2vec", "fasttext") else {}
    with st.container(horizontal=True):
        for name, label in numbers.items():
            value = getattr(settings, name)
            typed = ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)
            saved(st.text_input, label, typed, setter(name), scope=scope, width=170)
    button("Back to the defaults", study.reset_training_settings)
