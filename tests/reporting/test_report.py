import shlex
from dataclasses import replace
from importlib import resources

import jinja2
import jinja2.meta
import pandas as pd
import pytest

from sd2c_core.counting.cluster_count import ClusterCount
from sd2c_core.counting.tally import Tally
from sd2c_core.findings.deck import Deck
from sd2c_core.findings.evidence import ReportEvidence
from sd2c_core.findings.report_options import ReportOptions
from sd2c_core.reading import ColumnOptions, attach_column_options
from sd2c_core.reading.corpus import CorpusView
from sd2c_core.reporting import map_scene, report
from sd2c_core.reporting.layout.document_map import build_audience_scene
from sd2c_core.reporting.report import format_fit_command, render_html_report


@pytest.fixture
def evidence(run, features, table):
    run = replace(run, view=CorpusView(("text",)))
    return ReportEvidence(run, Tally.from_clustering(run), features, table)


@pytest.fixture
def template_tree():
    source = resources.files("sd2c_core.reporting").joinpath("report.html").read_text("utf-8")
    environment = jinja2.Environment()
    environment.filters["redact"] = str
    return environment.parse(source)


def test_the_report_can_leave_out_all_document_text(evidence, table):
    full = render_html_report(Deck(evidence, text_policy="all"))
    bare = render_html_report(Deck(evidence, text_policy="none"))
    assert all(text in full for text in table["text"][:20])
    assert not any(text in bare for text in table["text"])
    assert "rose or fell between Jan" in bare and "Who says what: by region" in bare


def test_a_wrong_name_in_the_template_is_an_error(evidence, monkeypatch):
    monkeypatch.delattr(ClusterCount, "basis_summary")
    with pytest.raises(jinja2.UndefinedError, match="basis_summary"):
        render_html_report(Deck(evidence))


def test_the_template_is_given_exactly_the_values_that_it_uses(
    evidence, template_tree, monkeypatch
):
    renderings = []
    monkeypatch.setattr(jinja2.Template, "render", lambda _, **values: renderings.append(values))
    render_html_report(Deck(evidence))
    assert set(renderings[-1]) == jinja2.meta.find_undeclared_variables(template_tree)


def test_every_attribute_in_the_template_exists_even_in_a_branch_not_taken(template_tree, evidence):
    class_of_owner = {
        "words": type(evidence.words),
        "search": report._MapSearch,
        "card": report._ClusterCard,
        "count": ClusterCount,
        "table": pd.DataFrame,
        "readers_table": pd.DataFrame,
    }
    attributes = list(template_tree.find_all(jinja2.nodes.Getattr))
    assert len(attributes) > 20
    for attribute in attributes:
        owner = attribute.node
        if isinstance(owner, jinja2.nodes.Const):
            owner_class = type(owner.value)
        else:
            owner_name = owner.name if isinstance(owner, jinja2.nodes.Name) else owner.attr
            owner_class = class_of_owner[owner_name]
        field_names = getattr(owner_class, "__dataclass_fields__", ())
        assert attribute.attr in {*dir(owner_class), *field_names}, f"line {attribute.lineno}"


def test_the_command_in_the_report_is_quoted_and_has_the_settings(run):
    view = CorpusView(text_columns=("a'; rm $(x)",), where={"q": ("why not?",)})
    arguments = shlex.split(format_fit_command(replace(run, view=view)))
    assert {"a'; rm $(x)", "q=why not?", "steps=80"} <= set(arguments)


def test_the_command_in_the_report_repeats_corrections_to_columns(run):
    table = pd.DataFrame({"sat": [], "when": []})
    corrections = {"sat": ColumnOptions("scale", ("9",)), "when": ColumnOptions(date_order="dmy")}
    attach_column_options(table, corrections)
    command = format_fit_command(run, table=table)
    assert "--column-kind sat=scale --missing sat=9 --date-order dmy" in command


def test_a_large_map_draws_a_sample(evidence, monkeypatch):
    monkeypatch.setattr(map_scene, "MAX_DOTS", 50)
    assert sum(len(layer.documents) for layer in build_audience_scene(evidence).layers) == 50


@pytest.mark.parametrize("policy", ["all", "none"])
def test_a_masked_word_is_in_no_top_word_seed_or_searched_text(evidence, policy):
    assert (
        "invoice" in evidence.run.top_words[0] and "invoice" in evidence.run.seeds.clusters[0].words
    )
    evidence = replace(evidence, options=ReportOptions(blanked=("Invoice",)))
    content = render_html_report(Deck(evidence, policy))
    assert "invoice" not in content.lower() and "are left out here" in content


def test_without_the_appendix_the_report_is_the_briefing_alone(evidence):
    deck = Deck(replace(evidence, options=ReportOptions(has_appendix=False), run_name="Run 7"))
    content = render_html_report(deck)
    assert content.count('class="sd-slide"') == len(deck.slides)
    assert not any(word in content.lower() for word in ("appendix", "seed", "run 7", "<script"))
