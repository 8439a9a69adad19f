"""Hold the regular expressions and word lists that turn text into terms, as named sets.

A saved model stores the name of its set, such as "format-2". A released set never changes,
or saved models would answer differently. To read text in a new way, add a set, and make its name
the default of `TextSettings.rules`. This module is only data: the cleaner and the word splitter
apply it. A *run* is a stretch of characters without a space, which may hold several words.
"""

from dataclasses import dataclass, replace

from sd2c_core.base.errors import SD2CError
from sd2c_core.base.settings import TextSettings

# A mark is a control character that the word splitter puts in front of a word, to record what stood
# before the word within its run. The first four join it to the word before, as in "Wi-Fi".
HYPHEN = "\x01"
APOSTROPHE = "\x02"
DOT = "\x03"
CAMEL_CASE = "\x04"
"""Marks a word that a capital letter starts within a hashtag, as in "#LateAgain"."""
HANDLE = "\x05"
"""Marks the name in "@name"."""
SYMBOL = "\x06"
"""Marks a token that is no word, but a symbol such as an emoji."""
MARKS = (HYPHEN, APOSTROPHE, DOT, CAMEL_CASE, HANDLE, SYMBOL)


@dataclass(frozen=True)
class CleaningSafeguards:
    """CleaningSafeguards tell real quotations and signatures from lines that only look like one."""

    comparison: str
    """Matches a line whose ">" means "more than", as in "> £200 a night"."""
    dated: str
    """Matches a date or an address. An attribution without one needs a quotation beside it."""
    mail_header: str
    """Matches the "From:" of a header with a date and a subject. Its group is the colon."""
    dashes: str
    """Matches a line of just "--", which may start a signature or only part two points."""
    name: str
    """Matches a line that could be a name, which is what should follow a sign-off."""
    sentence: str
    """Matches a line that reads as a sentence, and so ends a signature."""


@dataclass(frozen=True)
class SpellingRules:
    """SpellingRules let a word be recognised however it is written, as "wifi" is in "Wi-Fi"."""

    apostrophes: str
    """The characters that are read as a plain apostrophe."""
    dropped_signs: str
    """The characters that are dropped, though they are symbols."""
    marks: tuple[tuple[str, str], ...]
    """The (pattern, replacement) pairs that put marks into a text, in the order of their use."""
    needs_marks: str
    """Of the plain ASCII runs, only those that match this can get a mark."""
    contractions: str
    """The endings of contractions such as "we'll", which are not joined to the word before."""
    prefixes: str
    """Matches what Arabic and Hebrew attach to the front of a word, and stemming leaves there."""
    suffixes: str
    """Matches what Korean attaches to the end of a word, and stemming leaves there."""


@dataclass(frozen=True)
class TextRules:
    """TextRules are one complete set of the patterns and lists for cleaning and splitting text."""

    # These are for cleaning.
    block_tags: str
    """The names of the HTML tags that break a line."""
    inline_tags: str
    """The other tags. Only real names count, so `List<String>` and `<jo@example.org>` are text."""
    entity: str
    url: str
    quoted_line: str
    attribution: str
    """Matches the line that introduces a quotation, such as "On Monday, Jo wrote:"."""
    earlier_message: str
    """Matches a line from which on the rest of the text is an earlier message."""
    sign_off: str
    """Matches the line that starts a signature, such as "Kind regards,"."""
    signature_lines: int
    """At most this many lines may follow a sign-off."""
    longest_non_answer: int
    """A text of more characters than this is never a non-answer, such as "n/a"."""

    # These are for splitting runs into words.
    needs_unicode_path: str
    """Only runs that match this need the slow, complete splitter: the rest are plain ASCII."""
    spaceless_scripts: str
    """The characters of the scripts that put no spaces between words."""
    pauses: str
    """The punctuation that ends a clause, besides the full stop."""
    invisible: str
    """Matches the characters that are deleted, such as soft hyphens."""
    code_suffix: str
    """Matches the ends of "C++" and "C#", which are part of the word."""
    dotted_code: str
    """Matches a word that starts with a dot, such as ".NET"."""
    unmarked_negation: str
    """Matches a negation that lacks its apostrophe, such as "dont"."""
    irregular_negation: str
    """Matches the verb in "can't" and "won't"."""
    negation: str
    """Matches what is read as a separate "not": "n't", and the end of "cannot"."""

    # These are lists of words, with spaces between them. A seed that is one of these words, typed
    # in capitals like "IT", matches only capitals.
    english_stop_words: str
    """The list is short on purpose: in short texts "how", "my" and "when" tell requests apart."""
    english_filler: str
    """The words that are learned from, but are too vague to describe a cluster."""
    negations: str

    # The defaults of these are how "format-1" behaves.
    safeguards: CleaningSafeguards | None = None
    spelling: SpellingRules | None = None
    attributes: str = r"\s[^<>]*"
    """Matches what may follow the name in an HTML tag."""
    has_short_stop_lists: bool = False
    """Whether other languages than English use our short stop lists, and not a package's."""
    joins_non_answers: bool = False
    """Whether a text that joins several columns can be a non-answer, column by column."""
    missing_code: str | None = None
    """Matches a whole cell that a survey tool filled in for a skipped question, such as "-99"."""
    drops_declared_missing: bool = False
    """Whether a cell is blank if its SPSS file declares that value missing."""


_FORMAT_1 = TextRules(
    block_tags="p|div|br|li|tr|td|th|h[1-6]|blockquote|table|ul|ol|hr|pre|title",
    inline_tags="a|b|i|u|em|strong|span|font|img|html|body|head|script|style|code",
    entity=r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,6}|#x[0-9a-fA-F]{1,5});",
    url=r"(?i)\b(?:(?:https?|ftp)://|www\.)[^\s<>\"，。]+",
    quoted_line=r"^\s*>",
    attribution=(
        r"(?i)^\s*(?:on|am|le|el|in article) .{4,200}"
        r"(?:wrote|writes|schrieb.*|écrit|escribió) ?:\s*$"
    ),
    earlier_message=r"(?i)^\s*-{2,}\s*(?:original|forwarded) message\s*-{2,}",
    sign_off=(
        r"(?i)^\s*(?:--|(?:(?:best|kind|warm|many|with) )*(?:regards|wishes)[,.!]?|(?:yours )?"
        r"(?:sincerely|faithfully)[,.]?|(?:many )?(?:thanks|thank you|cheers|best),"
        r"|sent from my .{1,30}|mit freundlichen grüßen,?|cordialement,?|saludos,?)\s*$"
    ),
    signature_lines=10,
    longest_non_answer=200,
    needs_unicode_path=r"[^ -&(-~]|(?i:n[o]?t\b)",
    spaceless_scripts=r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}",
    pauses=",;:!?。、",
    invisible="[\u00ad\u200b\u2060\ufeff\ufe0f]",
    code_suffix=r"(?:\+\+|\#)?(?<![0-9][\#+])",
    dotted_code=r"""(?<![^\n(\["'])\.[A-Za-z]{2,}\b""",
    unmarked_negation=r"(?i)\b(ca|wo|do|does|did|is|was|were|are|has|have|had|could|would|should)nt\b",
    irregular_negation=r"(?i)\b(ca|wo)(?=n't\b)",
    negation=r"(?i)n't\b|(?<=\bcan)not\b",
    english_stop_words="""a an the and or but of to in on at by for with from as is are was were be
    been being am it its this that these those s t d ll m re ve""",
    english_filler="""i me my we our us you your he him his she her they them their do does did
    doing done have has had having will would can could shall should may might must there here
    than then so if into about also just what which who whom whose when where why how all any
    some such very too more most much many other each every both own same only even out up down
    over under again once while because until after before between through during off now get
    got one said say says like ever still yet let upon within without""",
    negations="""not no never nor nicht kein keine keinen nie nichts pas ne non jamais rien sans
    nunca nada sin ni mai não nao nem sem niet geen nooit ikke ingen inte ej ei nu değil не нет ни
    без 不 没 没有 无""",
)

_LETTER = r"[\p{L}\p{N}\p{M}]"
_FORMAT_2 = replace(
    _FORMAT_1,
    # Cleaning puts \x1f in place of the colon after "From" in an earlier mail's header.
    earlier_message=_FORMAT_1.earlier_message + r"|^\W*\w+ ?\x1f",
    sign_off=_FORMAT_1.sign_off.replace(
        "sent from my .{1,30}",
        r"sent from my .{0,20}(?:phone|ipad|android|galaxy|samsung|blackberry|device).{0,12}",
    ),
    needs_unicode_path=_FORMAT_1.needs_unicode_path + "|`",
    invisible="[\u00ad\u200b\u200e\u200f\u2060\ufeff\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]",
    code_suffix=r"(?:\+\+|(?<=\b[CFJcfj])\#)?(?<![0-9]\+)",
    negations=_FORMAT_1.negations + " keiner keinem keines niemals niets nessun nenhum ningún yok",
    safeguards=CleaningSafeguards(
        comparison=r"^\s*>\s?=?\s?\p{Sc}?\d",
        dated=r"[\d@]",
        mail_header=(
            r"(?is)(?<=\s)\**(?:from|von|van|de|da) ?(:)(?=.{1,200}?\s\**"
            r"(?:sent|date|gesendet|datum|verzonden|envoyé|enviado(?: el)?|fecha|inviato) ?:"
            r".{1,1500}?\s\**(?:subject|betreff|onderwerp|objet|asunto|assunto|oggetto) ?:)"
        ),
        dashes=r"^\s*--\r?$",
        name=r"^\s*(?:[^\p{Ll}\s]\S{0,30}\s*|(?:de|van|von|der|da|di)\s+){1,6}$",
        sentence=(
            r"[!?。！？]\s*$|(?:^|\s)\p{Ll}+\.+\s*$|^\s*\p{Ll}+\s+\p{L}|(?:\s\p{Ll}+){5}"
            r"|\b(?:I|[Ii]t|(?i:p\.?s|my|me|we|you|your|is|was|are|were|has|have|had|not|no|never"
            r"|still|please|but|why|when|where))\b"
        ),
    ),
    spelling=SpellingRules(
        apostrophes="’‘‛´`ʼʻʹ′＇",
        dropped_signs="©®™°\ufffd" + "".join(MARKS),
        marks=(
            # These join the halves of "Wi-Fi" and of "f**k", but not of "10-12".
            (rf"[-‐–_](?<={_LETTER}.)(?!(?<=\d.)\d)(?={_LETTER})", HYPHEN),
            (r"\*(?<=\p{L}.)\**(?=\p{L})", HYPHEN),
            # This joins "O'Brien" and "doctor's", but not "we'll".
            (r"'(?<=\p{L}.)(?=\p{L})(?!(?i:ll|d|re|ve|m)\b)", APOSTROPHE),
            # These join "U.S." and "Ph.D", and drop such an abbreviation's last dot.
            (r"\.(?:(?<=\b\p{L}.)(?=\p{L}{1,2}\b)|(?<=\b\p{Lu}\p{Ll}.)(?=\p{Lu}\b))", DOT),
            (rf"\.(?<={DOT}\p{{L}}.)", " "),
            # This finds "@name", but no email address.
            (rf"@(?<!{_LETTER}.)(?={_LETTER})", HANDLE),
            # These find flags, currency signs and emoji, and the signs of "Disney+" and "A-".
            (r"\p{RI}{2}|[\p{Sc}\p{So}\p{ExtPict}]", rf"{SYMBOL}\g<0>"),
            (rf"\+(?<={_LETTER}.)(?!{_LETTER}|\+)", rf"{SYMBOL}+"),
            (rf"[-*](?<=\b\p{{Lu}}.)(?!{_LETTER}|[-*])", rf"{SYMBOL}\g<0>"),
        ),
        needs_marks=r"[$+@]|\w[-_*]|#\w|[A-Za-z]\.[A-Za-z]{1,2}\b",
        contractions="ll d re ve m",
        prefixes="[وف]?(?:[بك]?ال|لل|[بل])|و|ו?(?:כש|ש)?[בלמכ]?ה?",
        suffixes=(
            "들?(?:에서|에게|으로|까지|부터|처럼|보다|이?랑|한테|마다|밖에|이나|[에로와과의만])?[은는이가을를도만요]?"
            "|(?:[하해했합한할되돼됐된였]|입니|이[에었라고]|예요).*"
        ),
    ),
    attributes=r"\s[^<>=]*=[^<>]*|\s+",
    has_short_stop_lists=True,
    joins_non_answers=True,
)

_MISSING_CODES = replace(
    _FORMAT_2,
    # Trimming a joined text whose first or last column is blank leaves a dot at that end.
    missing_code=(
        r"^(?:\.\n)?[\s\p{Z}]*"
        r"(?:(?:[-−–](?:[1-9]|9+[5-9]|6{2,}|7{2,}|8{2,})|9+[7-9]|7{2,}|8{2,})(?:[.,]0+)?"
        r"|#NULL!|NULL|null|NaN|nan)[\s\p{Z}]*(?: \.)?$"
    ),
    drops_declared_missing=True,
)

# Models of format 3 have either of the last two.
TEXT_RULES = {"format-1": _FORMAT_1, "format-2": _FORMAT_2, "missing-codes": _MISSING_CODES}


def get_text_rules(settings: TextSettings) -> TextRules:
    """Return the set that the settings name, or raise `SD2CError` if it is a later release's."""
    if settings.rules not in TEXT_RULES:
        raise SD2CError(f'This SD2C does not have the text rules "{settings.rules}". Upgrade it.')
    return TEXT_RULES[settings.rules]
