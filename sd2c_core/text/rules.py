"""The patterns and word lists that turn text into terms, under the names that models store.

A released set never changes, or saved models would answer differently. To read text in a new way,
add a set, and make its name the default of `TextSettings.rules`.
"""

from dataclasses import dataclass

from sd2c_core.base.errors import SD2CError
from sd2c_core.base.settings import TextSettings


@dataclass(frozen=True)
class TextRules:
    # Cleaning.
    block_tags: str
    inline_tags: str
    """Only real tag names, so that `List<String>` and `<jo@example.org>` are no markup."""
    entity: str
    url: str
    quoted_line: str
    attribution: str
    earlier_message: str
    sign_off: str
    signature_lines: int
    longest_non_answer: int

    # Splitting into words.
    spaceless_scripts: str
    pauses: str
    invisible: str
    code_suffix: str
    """C++ and C# are words."""
    dotted_code: str
    """And so is .NET."""
    unmarked_negation: str
    irregular_negation: str
    negation: str

    # A seed that is one of these words, typed in capitals, matches only capitals.
    english_stop_words: str
    """Short on purpose: in short texts "how", "my" and "when" tell requests apart."""
    english_filler: str
    negations: str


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

TEXT_RULES = {"format-1": _FORMAT_1}


def rules_of(settings: TextSettings) -> TextRules:
    if settings.rules not in TEXT_RULES:
        raise SD2CError(f'This SD2C does not have the text rules "{settings.rules}". Upgrade it.')
    return TEXT_RULES[settings.rules]
