"""Render the settings on the Train page: the way of reading, and the advanced ones.

The encoder turns texts into vectors. The method is either "guided", which is the default, or one
of those that the paper published, which have settings of their own.
"""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import streamlit as st

from pages.shared.context import PageContext, is_local_server
from pages.shared.inputs import render_button, render_saved_input
from pages.shared.jobs import follow_encoding
from pages.shared.text import escape_markdown, render_hint
from sd2c_core.base import DEVICES, PUBLISHED_METHODS, Settings, format_duration
from sd2c_core.features import (
    MODEL_COSTS,
    TRAINED_ENCODERS,
    find_downloaded_model,
    list_sentence_models,
)
from sd2c_core.inspection import describe_encoder_mismatch
from sd2c_core.network import estimate_run_seconds, has_paper_network
from sd2c_core.workspace import NAMED_ENCODERS, Study

# These name the default encoder, and then the language's sentence models from small to large.
_ENCODER_LABELS = "Standard", "More accurate, slower", "A larger model, much slower"
_LANGUAGE_MODEL = "<language model>"
_LANGUAGE_MODEL_CAPTION = (
    "A large chat model reads far better than seed words can. You choose it, and see what is sent."
)
_METHOD_LABELS = {
    "guided": "Guided SD2C (recommended)",
    **{name: f"As published: {name}" for name in PUBLISHED_METHODS},
    "stm": "Topic model: stm",
}
# These give the label of each numeric setting, grouped by when it applies.
_COMMON_FIELDS = {"random_state": "Random state"}
_GUIDED_FIELDS = {"steps": "Training steps", "batch_size": "Batch size"}
_STM_FIELDS = {"sweeps": "Sweeps"}
_PUBLISHED_FIELDS = {
    "pretrain_epochs": "Pretraining epochs",
    "epochs": "Fine-tuning epochs",
    "learning_rate": "Learning rate",
    "lambda_clustering": "λ for clustering",
    "lambda_constraint": "λ for the constraint",
    "alpha": "α",
    "doc_share": "Doc's share in doc-rep",
    "hidden": "Hidden layers",
    "batch_size": "Batch size",
}
_FIELDS_BY_METHOD = {"guided": _GUIDED_FIELDS, "stm": _STM_FIELDS}
_WORD_VECTOR_FIELDS = {
    "vector_size": "Word vector size",
    "window": "Window",
    "vector_epochs": "Word vector epochs",
}


def render_reading_choice(context: PageContext) -> bool:
    """Render the ways to read the texts, and return whether a language model is the chosen one.

    The others are the encoders that suit the texts' language, each with its time and download. A
    language model reads on top of the encoder, so choosing it leaves that as it is.
    """
    settings, features = context.study.settings, context.study.load_features()
    sentence_models = list_sentence_models(features.documents.settings.language)
    options = dict(zip(["auto", *sentence_models], _ENCODER_LABELS, strict=False))
    if settings.encoder not in options:
        short_name = PurePath(settings.encoder).name
        options[settings.encoder] = escape_markdown(f"The encoder {short_name}")
    costs = [
        _describe_cost(context, settings.apply_changes({"encoder": encoder})) for encoder in options
    ]
    tab_key = "reads with a model", context.study.id
    has_model_labels = any(context.study.seed_set.labels.iter_actions("trial", "reading"))
    uses_model = context.tab.values.setdefault(tab_key, has_model_labels)

    def choose(way: str) -> None:
        context.tab.values[tab_key] = way == _LANGUAGE_MODEL
        if way not in (_LANGUAGE_MODEL, settings.encoder):
            context.jobs.use_encoder(way)

    render_saved_input(
        st.radio,
        "How to read the texts",
        value=_LANGUAGE_MODEL if uses_model else settings.encoder,
        save=choose,
        options=options | {_LANGUAGE_MODEL: "With your own language model"},
        captions=[*costs, _LANGUAGE_MODEL_CAPTION],
        scope=context.study.id,
    )
    if not uses_model and (advice := describe_encoder_mismatch(features, settings)):
        render_hint(f'{advice} Choose "{_ENCODER_LABELS[1]}".')
    if follow_encoding(context):
        render_hint("The encoder has read the documents. The preview and training now use it.")
    return uses_model


def render_advanced_settings(study: Study) -> None:
    """Render every training setting that applies to the chosen method and encoder."""
    settings = study.settings

    def render_menu(label: str, setting: str, options: dict[str, str]) -> None:
        value = getattr(settings, setting)
        render_saved_input(
            st.selectbox,
            label,
            value=value,
            save=_make_setter(study, setting),
            options={value: value} | options,  # The stored value is always offered, and first.
            scope=study.id,
            width=260,
        )

    with st.container(horizontal=True):
        render_menu("Method", setting="method", options=_METHOD_LABELS)
        encoders = {name: name.split("/")[-1] for name in NAMED_ENCODERS}
        render_menu("Encoder", setting="encoder", options=encoders)
        render_menu("Device", setting="device", options={name: name for name in DEVICES})
        if has_paper_network(settings):
            masks = {name: name for name in ("hard", "smooth")}
            render_menu("Mask", setting="mask", options=masks)
            precisions = {name: name for name in ("auto", "float32", "bfloat16")}
            render_menu("Precision", setting="precision", options=precisions)
    if has_paper_network(settings):
        render_saved_input(
            st.checkbox,
            "Hold centres at their seeds (not in the paper)",
            value=settings.hold_centres,
            save=_make_setter(study, "hold_centres"),
            scope=study.id,
            help="Fine-tuning normally moves each cluster's centre. This keeps it where it starts.",
        )
        render_saved_input(
            st.checkbox,
            "Use CUDA graphs on an NVIDIA GPU",
            value=settings.cuda_graphs,
            save=_make_setter(study, "cuda_graphs"),
            scope=study.id,
            help="They only change the speed. If they fail, training starts again without them.",
        )
    if is_local_server():  # Otherwise a visitor could name any file on this machine.
        render_saved_input(
            st.text_input,
            "Or another encoder: a word2vec-format file, or a sentence-transformers name or folder",
            value="" if settings.encoder in NAMED_ENCODERS else settings.encoder,
            save=lambda name: study.update_settings(encoder=name.strip() or "auto"),
            scope=study.id,
        )
    _render_number_fields(study, settings)
    render_button("Back to the defaults", study.reset_training_settings)


def _describe_cost(context: PageContext, settings: Settings) -> str:
    """Return how long a run with these settings takes, and what it must download."""
    features, n_clusters = context.study.load_features(), len(context.study.seeds.flat)
    duration = format_duration(estimate_run_seconds(features, settings, n_clusters))
    model_cost = MODEL_COSTS.get(settings.encoder)
    if model_cost is None:
        return f"Roughly {duration} on the CPU."
    gpu_note = ", and less on your GPU" if "GPU" in context.queue.read_trainer_info().device else ""
    if find_downloaded_model(settings.encoder):
        download_note = "Its encoder is already on this machine."
    else:
        download_note = (
            f"Downloads an encoder of {model_cost.megabytes} MB; your documents stay here."
        )
    return f"The first time, roughly {duration} on the CPU{gpu_note}. {download_note}"


def _make_setter(study: Study, setting: str) -> Callable[[Any], object]:
    """Return a function that stores a new value of this setting."""
    return lambda value: study.update_settings(**{setting: value})


def _render_number_fields(study: Study, settings: Settings) -> None:
    """Render the numeric settings as text fields. `Settings` parses and checks what is typed."""
    labels = _FIELDS_BY_METHOD.get(settings.method, _PUBLISHED_FIELDS) | _COMMON_FIELDS
    if settings.encoder_name in TRAINED_ENCODERS:
        labels |= _WORD_VECTOR_FIELDS
    with st.container(horizontal=True):
        for setting, label in labels.items():
            value = getattr(settings, setting)
            render_saved_input(
                st.text_input,
                label,
                value=", ".join(map(str, value)) if isinstance(value, tuple) else str(value),
                save=_make_setter(study, setting),
                scope=study.id,
                width=170,
            )
