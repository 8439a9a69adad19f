"""Define every setting that a user can change, with its default and its range.

SD2C sorts documents into clusters that the user describes by seeds (keywords). Its default method
is "guided". The "published" methods are those of the paper that it builds on (Fard, Thonet and
Gaussier, 2020), and the rest are that paper's baselines. Saved files store settings by field name.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Annotated, Any, Literal, get_args, get_type_hints

from annotated_types import Interval

from sd2c_core.base.errors import SD2CError, quote_names
from sd2c_core.base.parsers import get_parser

PublishedMethod = Literal["doc-c", "doc-e", "rep-c", "rep-e", "doc-rep"]
Method = Literal["guided", PublishedMethod, "nn", "km", "ae-km", "dkm-c", "dkm-e", "stm"]
Device = Literal["auto", "cpu", "cuda", "mps"]
PUBLISHED_METHODS = get_args(PublishedMethod)
METHODS = get_args(Method)
DEVICES = get_args(Device)
MAX_CLUSTERS = 500
TRAINED_ENCODERS = ("word2vec", "fasttext")
"""The names of the encoders that are trained on the collection."""

# Stored settings are checked against these ranges too, so a range may widen but never narrow.
Proportion = Annotated[float, Interval(ge=0, le=1)]
PositiveCount = Annotated[int, Interval(ge=1, le=10_000_000)]
Epochs = Annotated[int, Interval(ge=0, le=100_000)]
LossWeight = Annotated[float, Interval(ge=0, le=1_000_000)]

# "Nothing" and "no" are left out: after "What could be better?" they are real answers.
NON_ANSWERS = (
    "n/a",
    "na",
    "none",
    "not applicable",
    "no comment",
    "no comments",
    "no answer",
    "no response",
    "did not answer",
    "not answered",
    "nothing to add",
    "don't know",
)


@dataclass(frozen=True)
class TextSettings:
    """TextSettings say how raw text is cleaned and turned into terms.

    They stand apart from the other settings because a collection's features are cached under them.
    """

    language: str = "auto"
    """A language's code or name, or "auto" to detect it."""
    clean_html: bool = True
    clean_urls: bool = True
    clean_replies: bool = True
    clean_signatures: bool = True
    stop_words: tuple[str, ...] = ()
    """The user's words to ignore, besides the language's own stop words."""
    non_answers: tuple[str, ...] = NON_ANSWERS
    """A text that is just one of these is set apart, and gets no cluster."""
    sort_non_answers: bool = False
    """If true, nothing is set apart: every text that is not blank gets a cluster, or Other."""
    sample_size: Annotated[int, Interval(ge=100, le=10_000_000)] = 50_000
    """How many distinct texts are learned from. All texts are then assigned to clusters."""
    rules: str = "missing-codes"
    """The name of a frozen set of text rules. Users cannot set it: a model keeps its own."""
    symbols: tuple[str, ...] = ()
    """The seeds that are symbols, such as emoji. A text without words is kept if it holds one.

    Users do not set this either: it is filled in from the seeds.
    """
    seeded_non_answers: tuple[str, ...] = ()
    """The non-answers that a seed matches, which are not set apart. The seeds fill this in too."""


@dataclass(frozen=True)
class Settings:
    """Settings hold all that decides a result, apart from the texts and the seeds."""

    method: Method = "guided"
    encoder: str = "auto"
    """What turns texts into vectors: a built-in name, a file of vectors, or a pretrained model."""
    other: Annotated[int, Interval(ge=0, le=MAX_CLUSTERS)] | Literal["auto"] = "auto"
    """The number of unseeded clusters, which gather documents that fit none of the user's."""
    device: Device = "auto"
    random_state: Annotated[int, Interval(ge=0, le=2**32 - 1)] = 0
    text: TextSettings = field(default_factory=TextSettings)

    strictness: Proportion = 0.5
    """The evidence that a cluster asks of a document: 0 is anything related, and 1 a seed."""
    steps: PositiveCount = 200
    """The number of training steps of the guided method."""
    batch_size: PositiveCount = 256
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    # These are for the published methods only, and their defaults are the paper's values.
    pretrain_epochs: Epochs = 50
    epochs: Epochs = 200
    learning_rate: Annotated[float, Interval(ge=1e-9, le=1)] = 1e-3
    lambda_clustering: LossWeight = 1e-5
    """The weight of the deep k-means loss."""
    lambda_constraint: LossWeight = 1e-5
    """The weight of the loss that ties the clusters to their seeds: the paper's Doc or Rep."""
    alpha: Annotated[float, Interval(ge=1, le=10_000_000)] = 1000.0
    """The inverse temperature of the soft choice of a centre in deep k-means."""
    mask: Literal["hard", "smooth"] = "hard"
    """Whether the Doc loss keeps only a document's seeds, or weighs words by likeness to them."""
    doc_share: Proportion = 0.5
    """The Doc loss's part of the constraint in the method "doc-rep"."""
    hidden: tuple[Annotated[int, Interval(ge=1, le=20_000)], ...] = (500, 500, 2000)
    """The widths of the autoencoder's hidden layers."""
    hold_centres: bool = False
    """If true, the cluster centres stay where the seeds put them, instead of being trained."""
    cuda_graphs: bool = True
    """Whether an NVIDIA GPU replays each step as a CUDA graph, which only changes the speed."""

    sweeps: Annotated[int, Interval(ge=1, le=100_000)] = 50
    """How many times the sampler of the method "stm" passes over the documents."""

    # These are for the encoders word2vec and FastText.
    vector_size: Annotated[int, Interval(ge=2, le=4096)] = 100
    window: PositiveCount = 10
    vector_epochs: PositiveCount = 5

    @property
    def is_guided(self) -> bool:
        """Return whether the method is the default one, and not one of the paper's."""
        return self.method == "guided"

    @property
    def encoder_name(self) -> str:
        """Return the encoder's name, with "auto" replaced by the method's default."""
        # STM needs an encoder only for mentions, where LSA stands in for the trained ones anyway.
        if self.method == "stm" and self.encoder in ("auto", *TRAINED_ENCODERS):
            return "lsa"
        if self.encoder != "auto":
            return self.encoder
        return "words" if self.is_guided else "word2vec"

    @property
    def must_assign_all(self) -> bool:
        """Return whether every document must go to one of the user's clusters.

        The paper has no unseeded clusters, so for its methods `other="auto"` means none.
        """
        return self.other == 0 or (self.other == "auto" and not self.is_guided)

    def apply_changes(self, changes: Mapping[str, Any]) -> "Settings":
        """Return a copy with the named settings changed, or raise `SD2CError` for a bad one.

        The names are those of `to_flat_dict`. A value may be text, as typed after `--set`.
        """
        known = self.to_flat_dict()
        if unknown := [name for name in changes if name not in known]:
            raise SD2CError(
                f"There is no setting {quote_names(unknown)}. The settings are: {', '.join(known)}."
            )
        values = {name: parse_setting(name, value) for name, value in changes.items()}
        text_names = [text_field.name for text_field in fields(TextSettings)]
        text_values = {name: values.pop(name) for name in text_names if name in values}
        return replace(self, text=replace(self.text, **text_values), **values)

    def to_flat_dict(self) -> dict[str, Any]:
        """Return the settings that users can set by name, with the text settings among them."""
        values = asdict(self)
        values |= values.pop("text")
        del values["rules"], values["symbols"], values["seeded_non_answers"]
        return values

    def find_non_defaults(self) -> dict[str, Any]:
        """Return the entries of `to_flat_dict` that differ from their defaults."""
        defaults = Settings().to_flat_dict()
        return {
            name: value for name, value in self.to_flat_dict().items() if value != defaults[name]
        }


_TYPE_OF_SETTING = {
    name: annotation
    for settings_class in (Settings, TextSettings)
    for name, annotation in get_type_hints(settings_class, include_extras=True).items()
}


def parse_setting(name: str, value: Any) -> Any:
    """Convert a value to the named setting's type, or raise `SD2CError` if it is not allowed.

    The items of a list may be given as one text, with commas between them.
    """
    if _TYPE_OF_SETTING[name] is str:
        return str(value)
    parser = get_parser(_TYPE_OF_SETTING[name])
    schema = parser.json_schema()
    as_text: str | list[str]
    if "items" in schema:
        items = value if isinstance(value, list | tuple) else str(value).split(",")
        as_text = [text for item in items if (text := str(item).strip())]
    else:
        as_text = str(value).strip().lower()
    try:
        return parser.validate_python(as_text)
    except ValueError:
        allowed = _describe_allowed_values(schema)
        raise SD2CError(f'The setting "{name}" must be {allowed}, not "{value}".') from None


def _describe_allowed_values(schema: Mapping[str, Any]) -> str:
    """Put a setting's JSON schema into words that finish "The setting must be ..."."""
    match schema:
        case {"anyOf": choices}:
            return " or ".join(map(_describe_allowed_values, choices))
        case {"items": item}:
            return _describe_allowed_values(item)
        case {"const": word}:
            return f'"{word}"'
        case {"enum": words}:
            return f"one of {', '.join(words)}"
        case {"type": json_type, "minimum": low, "maximum": high}:
            number = "a whole number" if json_type == "integer" else "a number"
            return f"{number} from {low:,} to {high:,}"
    return "true or false"
