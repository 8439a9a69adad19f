"""Every knob, with its default."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from sd2c_core.base.errors import SD2CError, quoted

PUBLISHED_METHODS = ("doc-c", "doc-e", "rep-c", "rep-e", "doc-rep")
BASELINES = ("nn", "km", "ae-km", "dkm-c", "dkm-e")
METHODS = ("guided", *PUBLISHED_METHODS, *BASELINES)
DEVICES = ("auto", "cpu", "cuda", "mps")
MAX_CLUSTERS = 500
CODE_SIZE = 50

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
    """How text becomes terms. Features are cached under these."""

    language: str = "auto"
    clean_html: bool = True
    clean_urls: bool = True
    clean_replies: bool = True
    clean_signatures: bool = True
    stop_words: tuple[str, ...] = ()
    non_answers: tuple[str, ...] = NON_ANSWERS
    sample_size: int = 50_000


@dataclass(frozen=True)
class Settings:
    method: str = "guided"
    encoder: str = "auto"
    other: int | str = "auto"
    device: str = "auto"
    random_state: int = 0
    text: TextSettings = field(default_factory=TextSettings)

    strictness: float = 0.5
    steps: int = 200
    batch_size: int = 256
    precision: str = "auto"

    # The published methods only, with the paper's values.
    pretrain_epochs: int = 50
    epochs: int = 200
    learning_rate: float = 1e-3
    lambda_clustering: float = 1e-5
    lambda_constraint: float = 1e-5
    alpha: float = 1000.0
    mask: str = "hard"
    doc_share: float = 0.5
    hidden: tuple[int, ...] = (500, 500, 2000)

    # word2vec and FastText.
    vector_size: int = 100
    window: int = 10
    vector_epochs: int = 5

    @property
    def encoder_name(self) -> str:
        if self.encoder != "auto":
            return self.encoder
        return "lsa" if self.method == "guided" else "word2vec"

    @property
    def sorts_everything(self) -> bool:
        """The paper has no unseeded clusters, so for its methods `auto` means none."""
        return self.other == 0 or (self.other == "auto" and self.method != "guided")

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """A copy with checked changes; values may be text, as typed after `--set`."""
        defaults = Settings().flat()
        if unknown := [name for name in changes if name not in defaults]:
            raise SD2CError(
                f"There is no setting {quoted(unknown)}. The settings are: {', '.join(defaults)}."
            )
        values = {name: _checked(name, value, defaults[name]) for name, value in changes.items()}
        text = {f.name: values.pop(f.name) for f in fields(TextSettings) if f.name in values}
        return replace(self, text=replace(self.text, **text), **values)

    def flat(self) -> dict[str, Any]:
        values = asdict(self)
        text = values.pop("text")
        return {**values, **text}

    def non_defaults(self) -> dict[str, Any]:
        defaults = Settings().flat()
        return {name: value for name, value in self.flat().items() if value != defaults[name]}


_CHOICES = {
    "method": METHODS,
    "device": DEVICES,
    "mask": ("hard", "smooth"),
    "precision": ("auto", "float32", "bfloat16"),
}
_RANGES: dict[str, tuple[float, float]] = {
    "other": (0, MAX_CLUSTERS),
    "random_state": (0, 2**32 - 1),
    "strictness": (0, 1),
    "doc_share": (0, 1),
    "pretrain_epochs": (0, 100_000),
    "epochs": (0, 100_000),
    "learning_rate": (1e-9, 1),
    "lambda_clustering": (0, 1e6),
    "lambda_constraint": (0, 1e6),
    "hidden": (1, 20_000),
    "vector_size": (2, 4096),
    "sample_size": (100, 10_000_000),
}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _checked(name: str, value: Any, default: Any) -> Any:
    def refused(wanted: str) -> SD2CError:
        return SD2CError(f'The setting "{name}" must be {wanted}, not "{value}".')

    def number(given: Any, kind: type) -> Any:
        low, high = _RANGES.get(name, (1, 10_000_000))
        wanted = f"a {'whole ' * (kind is int)}number from {low:,} to {high:,}"
        try:
            parsed = kind(str(given))
        except ValueError:
            raise refused(wanted + ' or "auto"' * (name == "other")) from None
        if not low <= parsed <= high:
            raise refused(wanted)
        return parsed

    word = str(value).strip().lower()
    if name == "other":
        return "auto" if word == "auto" else number(value, int)
    if name in _CHOICES:
        if word not in _CHOICES[name]:
            raise refused("one of " + ", ".join(_CHOICES[name]))
        return word
    if isinstance(default, bool):
        if word not in _TRUTH:
            raise refused("true or false")
        return _TRUTH[word]
    if isinstance(default, tuple):
        items = value if isinstance(value, list | tuple) else str(value).split(",")
        typed = [text for item in items if (text := str(item).strip())]
        return tuple(number(item, int) if name == "hidden" else item for item in typed)
    return str(value) if isinstance(default, str) else number(value, type(default))
