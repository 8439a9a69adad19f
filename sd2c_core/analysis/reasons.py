"""Why a document is where it is."""

from dataclasses import dataclass

import numpy as np
import regex

from sd2c_core.analysis.excerpts import passage_spans
from sd2c_core.analysis.words import wording_of
from sd2c_core.base.arrays import one_hot
from sd2c_core.base.settings import TextSettings
from sd2c_core.features.features import Features
from sd2c_core.seeds.diagnosing import matched_forms
from sd2c_core.seeds.matching import match_seeds
from sd2c_core.sorting.labelling import Labelling
from sd2c_core.text.splitting import is_spaceless

_DECIDING_WORDS = 6


@dataclass(frozen=True)
class Reasons:
    seeds: list[str]
    """The seeds in the text, of any cluster, as written there."""
    deciding: list[str]
    """The other words that most favour its cluster over the runner-up."""
    stretches: list[list[tuple[str, str]]]
    """The text before, in and after the passage; each piece is marked "seed", "deciding" or ""."""


def reasons(run: Labelling, features: Features, document: int, about: int) -> Reasons:
    """`about` is the position of the cluster whose passage is singled out."""
    tokens, terms = (
        features.documents.tokens.between(document, document + 1),
        features.vocabulary.terms,
    )
    matches = match_seeds(tokens, run.seeds)
    found = zip(matches.patterns, matches.positions, strict=True)
    seeds = [form for pattern, at in found for form in matched_forms(tokens, pattern, at)]

    own, rival = run.assignment.cluster[document], run.assignment.runner_up[document]
    members = one_hot(run.assignment.cluster[: len(features)], len(run.names))[:, [own, rival]]
    weights, _ = features.vocabulary.weigh(tokens.counts(terms, with_quoted=False))
    columns = weights.indices
    shown = wording_of(features).weights[:, columns]
    use = (shown.T @ members) / np.maximum(members.sum(axis=0), 1) + 1e-4
    lead = (
        weights.data
        * np.log(use[:, 0] / use[:, 1])
        * ~matches.columns(tokens, terms)[columns].any(axis=1)
    )
    best = [
        at for at in np.argsort(-lead)[:_DECIDING_WORDS] if lead[at] > 0.25 * max(lead.max(), 0.1)
    ]
    column_of_token = tokens.columns_of_forms(terms)[tokens.form]
    forms = [np.unique(tokens.form[column_of_token == columns[at]]) for at in best]
    deciding = list(
        dict.fromkeys(w for ids in forms for w in tokens.lexicon.lower_forms.take(ids).to_pylist())
    )

    text = features.documents.texts[document].as_py()
    start, end = passage_spans(features.documents, run, [(document, about)])[0] or (0, 0)
    marks, settings = {"seed": seeds, "deciding": deciding}, features.documents.settings
    stretches = text[:start], text[start:end], text[end:]
    return Reasons(seeds, deciding, [_marked(stretch, marks, settings) for stretch in stretches])


def _marked(
    text: str, marks: dict[str, list[str]], settings: TextSettings
) -> list[tuple[str, str]]:
    def pattern(form: str) -> str:
        body = r"\W{0,3}".join(map(regex.escape, form.split()))
        body = body if form.isupper() else f"(?i:{body})"
        return body if is_spaceless(form, settings) else rf"(?<!\w){body}(?!\w)"

    groups = [
        f"(?P<{kind}>{'|'.join(map(pattern, sorted(forms, key=len, reverse=True)))})"
        for kind, forms in marks.items()
        if forms
    ]
    pieces, done = [], 0
    for found in regex.finditer("|".join(groups), text) if groups else ():
        pieces += [(text[done : found.start()], ""), (found[0], found.lastgroup or "")]
        done = found.end()
    return [*pieces, (text[done:], "")]
