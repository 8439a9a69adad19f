"""This package turns raw text into tokens and terms, without regard to any seeds.

`documents.read_documents` is the way in. It drops `non_answers`, merges equal texts, settles their
language (`languages`), and calls `tokens.tokenize`. That removes markup, links and signatures
(`cleaner`, `messages`), splits the rest into words (`word_splitter`), and stems them.

`passages` cuts documents into sentences and clauses, `spans` finds tokens again in the original
text, and `spellings` lists the variants by which a seed may match a word. `rules` and `stop_lists`
hold the frozen patterns and word lists, and `paper` the published methods' own preparation.
`dictionaries` tell real words from misspellings.
"""

from sd2c_core.text.cleaner import MAX_NESTING, clean_texts, is_too_deep
from sd2c_core.text.dictionaries import (
    DICTIONARY_LANGUAGES,
    Dictionary,
    count_allowed_edits,
    is_respelling,
    load_dictionary,
)
from sd2c_core.text.documents import (
    NO_WORDS,
    NON_ANSWER,
    SKIPPED,
    Documents,
    TextBatch,
    compute_document_ids,
    read_documents,
    trim_texts,
)
from sd2c_core.text.languages import (
    LANGUAGE_SAMPLE_SIZE,
    LANGUAGES,
    detect_second_language,
    get_filler_words,
    get_negations,
    get_stemmer_version,
    get_stop_words,
    load_language_identifier,
    lowercase_words,
    parse_language_code,
    words_to_terms,
)
from sd2c_core.text.masking import (
    NameMasker,
    find_contact_details,
    fold_text,
    mask_personal_details,
    split_name,
)
from sd2c_core.text.non_answers import (
    COLUMN_SEPARATOR,
    drop_unused_exceptions,
    find_repeated_answers,
    is_listed_non_answer,
    is_non_answer,
)
from sd2c_core.text.paper import (
    WordKind,
    extract_paper_terms,
    get_paper_stop_words,
    split_paper_words,
)
from sd2c_core.text.passages import Passages, find_passage_span, split_passages
from sd2c_core.text.rules import DOT, HANDLE, SYMBOL, SpellingRules, get_text_rules
from sd2c_core.text.spans import CLEANING_LABELS, BlankedText, LocatedTokens, Span
from sd2c_core.text.spellings import strip_accents
from sd2c_core.text.tokens import MAX_COMPOUND_WORDS, Lexicon, Tokens, concatenate_ranges, tokenize
from sd2c_core.text.word_splitter import PAUSE, is_spaceless, split_mark, split_text

__all__ = [
    "CLEANING_LABELS",
    "COLUMN_SEPARATOR",
    "DICTIONARY_LANGUAGES",
    "DOT",
    "HANDLE",
    "LANGUAGES",
    "LANGUAGE_SAMPLE_SIZE",
    "MAX_COMPOUND_WORDS",
    "MAX_NESTING",
    "NON_ANSWER",
    "NO_WORDS",
    "PAUSE",
    "SKIPPED",
    "SYMBOL",
    "BlankedText",
    "Dictionary",
    "Documents",
    "Lexicon",
    "LocatedTokens",
    "NameMasker",
    "Passages",
    "Span",
    "SpellingRules",
    "TextBatch",
    "Tokens",
    "WordKind",
    "clean_texts",
    "compute_document_ids",
    "concatenate_ranges",
    "count_allowed_edits",
    "detect_second_language",
    "drop_unused_exceptions",
    "extract_paper_terms",
    "find_contact_details",
    "find_passage_span",
    "find_repeated_answers",
    "fold_text",
    "get_filler_words",
    "get_negations",
    "get_paper_stop_words",
    "get_stemmer_version",
    "get_stop_words",
    "get_text_rules",
    "is_listed_non_answer",
    "is_non_answer",
    "is_respelling",
    "is_spaceless",
    "is_too_deep",
    "load_dictionary",
    "load_language_identifier",
    "lowercase_words",
    "mask_personal_details",
    "parse_language_code",
    "read_documents",
    "split_mark",
    "split_name",
    "split_paper_words",
    "split_passages",
    "split_text",
    "strip_accents",
    "tokenize",
    "trim_texts",
    "words_to_terms",
]
