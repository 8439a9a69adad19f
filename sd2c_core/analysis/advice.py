"""When another choice may serve better. The app and the command each add how to make it."""

from sd2c_core.analysis.tally import Tally
from sd2c_core.base.settings import Settings
from sd2c_core.features.choosing import encoder_name
from sd2c_core.features.features import Features
from sd2c_core.features.sentences import MULTILINGUAL_MODEL
from sd2c_core.text.languages import LANGUAGES

MUCH = 0.15


def much_in_other(tally: Tally, settings: Settings) -> str:
    seeded, sizes = len(tally.result.seeds), tally.sizes
    share = sizes[seeded:].sum() / max(tally.total, 1)
    if share < MUCH or seeded < 2 or settings.sorts_everything or tally.row_filter:
        return ""
    if tally.mentions:
        return f"{share:.0%} of the documents mention none of your clusters."
    return f"{share:.0%} of the documents have none of your clusters as their main one."


def without_word_meanings(features: Features, settings: Settings) -> str:
    if settings.encoder != MULTILINGUAL_MODEL and features.two_languages:
        return f"{features.two_languages}."
    if encoder_name(settings, features) == settings.encoder_name:
        return ""
    return (
        f"These texts are in {LANGUAGES[features.documents.settings.language]}, and the built-in "
        "word meanings are English. The multilingual language model knows what their words mean."
    )
