"""Test codebooks as people paste them. The examples are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tickets import BILLING, mixed_tickets, study_of

from sd2c_core import SD2CError
from sd2c_core.reading import make_codebook_table, read_pasted_codebook
from sd2c_core.seeds import Cluster, Seeds, format_seeds
from sd2c_core.workspace import PasteOptions, plan_pasted_codebook


def summarise(seeds):
    """Write each cluster as "10 Parent>Name: seeds (note)", without automatic numbers."""
    return " | ".join(
        (f"{cluster.number} " if cluster.is_number_chosen else "")
        + (f"{cluster.parent}>" if cluster.parent else "")
        + cluster.name
        + (f": {', '.join(cluster.words)}" if cluster.words else "")
        + (f" ({cluster.note})" if cluster.note else "")
        for cluster in seeds.clusters
    )


PASTES_BY_MEANING = {
    "Economy | Health care": [
        "Economy\nHealth care",
        "\ufeff\r\n  Economy  \r\n\r\n  Health\xa0care\r\n",
        "- Economy\n- Health care",
        "•\tEconomy\n•\tHealth care",
        "\uf0b7\tEconomy\n\uf0b7\tHealth care",
        "a) Economy\nb) Health care",
        "* **Economy**\n* **Health care**",
        "Economy:\nHealth care:",
        "Theme\nEconomy\nHealth care",
        "Codebook\n--------\nEconomy\nHealth care",
        "Economy\tHealth care\n",
        "Economy\t\nHealth care\t\n",
        '"Economy"\n"Health\ncare"\n',
        "Code\tLabel\tCount\nA1\tEconomy\t12\nA2\tHealth care\t7",
    ],
    "10 Economy | 20 Health care": [
        "10. Economy\n20. Health care",
        "10.Economy\n20) Health care",
        "(10) Economy\n#20 - Health care",
        "10 Economy\n20 Health care",
        "010 = Economy\n020 = Health care",
        "10: Economy\n20: Health care",
        '10 "Economy"\n20 "Health care"',
        "10\tEconomy\n20\tHealth care\n",
        "10.\tEconomy\n20.\tHealth care",
        "Economy\t10\nHealth care\t20",
        "10,Economy\n20,Health care",
        "Q5 Biggest problem\n\n10. Economy\n20. Health care",
        "Code\tLabel\n10\tEconomy\n20\tHealth care",
        "Code\tDescription\n10\tEconomy\n20\tHealth care",
        "Our codes\t\n\t\nValue\tAnswer\n10\tEconomy\n20\tHealth care",
        "ID\tCode\tName\n1\t10\tEconomy\n2\t20\tHealth care",
        "Number;Theme\n10;Economy\n20;Health care",
    ],
    "Economy: jobs, prices | Health care": [
        "Economy: jobs, prices\nHealth care",
        "```\n- **Economy:** jobs; prices, etc.\n- **Health care**\n```",
        "Economy – jobs, prices\nHealth care",
        "Theme: keywords\nEconomy: jobs, prices\nHealth care",
        "Economy\tjobs, prices\nHealth care\t",
        "Economy\tjobs\tprices\nHealth care",
        "Economy\tjobs\n\tprices\nHealth care\t",
        "Economy\tHealth care\njobs\t\nprices\t",
        "Keywords\t\tTheme\njobs\tprices\tEconomy\n\t\tHealth care",
        "cluster\tEconomy\tHealth care\nseed words\tjobs, prices\t",
        'cluster,seed words\nEconomy,"jobs, prices"\nHealth care,',
    ],
    "10 Economy: jobs, prices | 20 Health: doctor": [
        "10\tEconomy\tjobs, prices\n20\tHealth\tdoctor",
        "10. Economy: jobs, prices\n20. Health: doctor",
        "10. Economy\tjobs, prices\n20. Health\tdoctor",
        '10\tEconomy\t"jobs\nprices"\n20\tHealth\tdoctor',
        "| No. | Theme | Keywords |\n|--:|---|---|\n| 10 | **Economy** | jobs, prices |\n"
        "| 20 | Health | doctor |",
        "Economy: jobs, prices\n# number: 10\nHealth: doctor\n# number: 20",
    ],
    "Economy (Anything about jobs, prices or pay.) | Health (Seeing a doctor)": [
        "Economy: Anything about jobs, prices or pay.\nHealth: Seeing a doctor",
        "Economy - Anything about jobs, prices or pay.\nHealth - Seeing a doctor",
        "Economy\tAnything about jobs, prices or pay.\nHealth\tSeeing a doctor",
        "Name\tDefinition\nEconomy\tAnything about jobs, prices or pay.\nHealth\tSeeing a doctor",
    ],
    "Money | Money>Jobs | Money>Prices | Care | Care>Doctors": [
        "Money\n  Jobs\n  Prices\nCare\n  Doctors",
        "Money\t\n\tJobs\n\tPrices\nCare\t\n\tDoctors",
        "Money:\n- Jobs\n- Prices\n\nCare:\n- Doctors",
        "•\tMoney\no\tJobs\no\tPrices\n•\tCare\no\tDoctors",
        "## Money\nJobs\nPrices\n## Care\nDoctors",
        "[Money]\nJobs\nPrices\n[Care]\nDoctors",
        "Theme\tCode\nMoney\tJobs\nMoney\tPrices\nCare\tDoctors",
        "Category\tSubcategory\nMoney\tJobs\n\tPrices\nCare\tDoctors",
        "Name\tParent\nMoney\t\nJobs\tMoney\nPrices\tMoney\nDoctors\tCare",
        "Money\tJobs\nMoney\tPrices\nCare\tDoctors",
    ],
    "Money | 1 Money>Jobs | 2 Money>Prices | Care | 3 Care>Doctors": [
        "Money\n1. Jobs\n2. Prices\nCare\n3. Doctors",
        "Money\t\n1\tJobs\n2\tPrices\nCare\t\n3\tDoctors",
        "Net\tCode\tLabel\nMoney\t\t\n\t1\tJobs\n\t2\tPrices\nCare\t\t\n\t3\tDoctors",
        "Money\t1\tJobs\n\t2\tPrices\nCare\t3\tDoctors",
    ],
    "1 Money | Money>Jobs | Money>Prices | 2 Care": [
        "1. Money\n1.1 Jobs\n1.2 Prices\n2. Care",
        "1\tMoney\n1.1\tJobs\n1.2\tPrices\n2\tCare",
        "1.\tMoney\na.\tJobs\nb.\tPrices\n2.\tCare",
    ],
    "Money | 1 Money>Jobs: pay | Care | 2 Care>Doctors: nurse": [
        "Money\t\t\n1\tJobs\tpay\nCare\t\t\n2\tDoctors\tnurse",
    ],
    "Money | Money>Other (Money) | Care | Care>Other (Care)": ["Money\n  Other\nCare\n  Other"],
    "Value | No: never": ["Value\t\nNo\tnever"],
    "24 hour service | 9/11 | Crime, drugs and guns | Staff - rude | Staff - kind": [
        "24 hour service\n9/11\nCrime, drugs and guns\nStaff - rude\nStaff - kind",
    ],
}


@pytest.mark.parametrize("meaning", PASTES_BY_MEANING)
def test_each_way_of_writing_a_codebook_gives_the_same_clusters(meaning):
    pastes = PASTES_BY_MEANING[meaning]
    read = {text: summarise(read_pasted_codebook(text).seeds) for text in pastes}
    assert read == dict.fromkeys(pastes, meaning)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Economy, Health, Crime", "Line 1 .* one name, several names"),
        ("Economy\tJobs\nHealth\tDoctors", '"Jobs" could be a cluster, a seed word of "Economy"'),
        ("1\tEconomy\t120\n2\tHealth\t80", "Columns 1 and 3 both hold numbers"),
        ("1. Economy\n1. Health", '"Economy" and "Health" cannot both have the number 1'),
        ("1. Other\n2. Other", '"Other" has two numbers, 1 and 2'),
        ("0 = None\n1 = Economy", '"None" cannot have the number "0"'),
        ("1\tEconomy\n-9\tRefused", '"Refused" cannot have the number "-9"'),
        ('Economy\nHealth: "free care', "Line 2 .* quotation mark"),
        ("Code\tLabel\n1\tEconomy\n2\t", "number 2 has no name"),
        ("Code\tLabel", "only a header"),
        ("1\t2\n3\t4", "only numbers"),
        ("- \n", "no cluster"),
    ],
)
def test_what_is_ambiguous_or_impossible_names_its_cause(text, cause):
    with pytest.raises(SD2CError, match=cause):
        read_pasted_codebook(text)


PIECES = [
    "\n",
    "\n",
    "\t",
    "\t",
    " ",
    ",",
    ": ",
    '"',
    "|",
    "- ",
    "1",
    "2.",
    "A",
    "b",
    "Code",
    "Seeds",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_gives_clusters_or_a_message(text):
    try:
        assert read_pasted_codebook(text).seeds.clusters
    except SD2CError as error:
        assert str(error)


def test_whatever_is_passed_over_or_joined_is_said():
    notes = read_pasted_codebook(
        "Wave 2\t\t\nCode\tLabel\tCount\n1\tA\t5\n1.1\tB\t3\n1\tA\t1"
    ).notes
    for note, words in zip(
        notes, ["as the header", "1 row above", '"Count"', "1.1", '"A"'], strict=True
    ):
        assert words in note


def test_numbers_that_only_count_lines_can_be_left_out():
    text = "Money\n1. Jobs\nCare\n1. Doctors"
    seeds = read_pasted_codebook(text, with_numbers=False).seeds
    assert summarise(seeds) == "Money | Money>Jobs | Care | Care>Doctors"


def test_what_sd2c_exported_can_be_pasted_back():
    seeds = Seeds(
        (
            Cluster(
                "Manner", ("rude", "no, thanks", "-pizza"), "How we were met", 0.7, parent="Staff"
            ),
            Cluster("Food", number=99),
        )
    )
    tables = (make_codebook_table(seeds, layout) for layout in ("rows", "columns"))
    for text in (format_seeds(seeds), *(table.to_csv(sep="\t", index=False) for table in tables)):
        pasted = read_pasted_codebook(text).seeds
        assert (pasted, pasted.numbers) == (seeds, [1, 2, 99])


def test_bare_names_get_the_seeds_that_texts_use_and_one_undo_takes_all_back(study, table):
    before = study.seeds
    text = "10. billing\n20. Pizza and sushi (general)\n30. Other help\n40. Menu\n  41. Soup: bread"
    plan = plan_pasted_codebook(study, text, PasteOptions())
    assert study.seeds == before
    assert [(planned.cluster.words, planned.seed_origin) for planned in plan.clusters] == [
        (("invoice", "refund"), "yours"),
        (("pizza",), "name"),
        ((), "none"),
        ((), "none"),
        (("bread",), "pasted"),
    ]
    assert plan.clusters[1].n_rows == table["text"].str.contains("pizza").sum()
    assert plan.names_without_seeds == ["Other help"]

    study.add_clusters(plan.new)
    assert study.seeds.numbers == [10, 2, 3, 20, 30, 40, 41]
    assert study.seeds["Billing"].key == BILLING
    assert all(planned.cluster in study.seeds.clusters for planned in plan.clusters)
    study.undo()
    assert (study.seeds, study.seeds.numbers) == (before, [1, 2, 3])


def test_a_name_that_is_a_non_answer_is_a_seed_and_its_rows_are_counted(tmp_path):
    table = mixed_tickets()
    (planned,) = plan_pasted_codebook(study_of(tmp_path, table), "N/A", PasteOptions()).clusters
    assert (planned.cluster.words, planned.n_rows) == (("n/a",), (table["text"] == "n/a").sum())


def test_a_plan_says_what_replacing_removes_and_refuses_a_number_in_use(study):
    with pytest.raises(SD2CError, match='"Billing" and "Pizza" cannot both have the number 1'):
        plan_pasted_codebook(study, "1. Pizza", PasteOptions())
    options = PasteOptions(replaces=True, seeds_from_names=False)
    plan = plan_pasted_codebook(study, "1. Pizza\n2. Login", options)
    assert (plan.removed_names, plan.names_without_seeds) == (["Billing", "Delivery"], ["Pizza"])
    study.replace_clusters(plan.new)
    assert summarise(study.seeds) == "1 Pizza | 2 Login: password, login"
