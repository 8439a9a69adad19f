"""Tell whether a text swears, insults or shouts, so that it is not quoted unless the user pins it.

The words are English and German. The list errs on the side of caution, since a text that is wrongly
passed over is only replaced by another quote.
"""

import re

_ABUSIVE_WORD = re.compile(
    r"""\b(?:
        \w*(?:fuck|shit)\w* | f+(?:ck|uk)\w* | wtf | ffs | stfu | cunts? | twats? | bitch\w*
      | bastards? | (?:ass|arse)(?:holes?)? | (?:dumb|jack)ass | dick(?:head)s? | pricks
      | wank\w* | bollocks | piss\w* | crap\w* | (?:god)?damn\w* | sucks? | sucked | douche\w*
      | idiot\w* | moron\w* | imbeciles? | stupid\w* | dumb | retard(?:s|ed)? | scum\w* | jerks?
      | sluts? | whores? | nigg(?:er|a)s? | fag(?:got)?s? | pakis? | chinks? | spastics? | nazis?
      | \w*schei(?:ß|ss)\w* | beschissen\w* | (?:ver)?arsch\w* | (?:ver|ge)?fick(?:t\w*|en)?
      | fotzen? | hure(?:n\w*)? | wichser | \w*kack\w* | drecks\w* | vollidiot\w* | deppen
      | penner | \w*kotz\w*
    )\b | \b[a-z]+\*{2,} | \b[a-z]\*[a-z]{2,}""",
    re.VERBOSE,
)
_SHOUTING = re.compile(r"(?:\b[A-ZÄÖÜ']{2,}\b[\s,.!]+){4}|[!?]{4}")


def is_abusive(text: str) -> bool:
    """Return whether the text holds a swear word or an insult, also one with stars in it."""
    return bool(_ABUSIVE_WORD.search(text.lower()))


def is_shouted(text: str) -> bool:
    """Return whether the text has a run of words in capitals, or of exclamation marks."""
    return bool(_SHOUTING.search(text))
