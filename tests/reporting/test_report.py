import shlex
from dataclasses import replace

from sd2c_core.analysis.tally import Tally
from sd2c_core.findings.deck import Deck
from sd2c_core.findings.evidence import Evidence
from sd2c_core.reading.corpus import View
from sd2c_core.reporting import drawing, map_figure
from sd2c_core.reporting.report import command_for, html_report


def test_the_report_can_leave_out_all_document_text(run, features, table):
    run = replace(run, view=View(("text",)))
    full, bare = (
        html_report(Deck(Evidence(run, Tally.of(run), features, table), texts))
        for texts in ("all", "none")
    )
    assert all(text in full for text in table["text"][:20])
    assert not any(text in bare for text in table["text"])
    assert "rose or fell between Jan" in bare and "Who says what: by region" in bare


def test_the_command_in_the_report_is_quoted_and_has_the_settings(run):
    words = shlex.split(
        command_for(replace(run, view=View(("a'; rm $(x)",), {"q": ("why not?",)})))
    )
    assert {"a'; rm $(x)", "q=why not?", "steps=80"} <= set(words)


def test_a_large_map_draws_a_sample(run, features, monkeypatch):
    monkeypatch.setattr(drawing, "MOST_DRAWN", 50)
    assert (
        sum(len(trace.x) for trace in map_figure.run_figure(run, features.documents.texts).data)
        == 50
    )
