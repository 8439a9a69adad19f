"""Test the codebooks of coding programs and SD2C's own, as files and pasted.

The examples are model-written, after the programs' usual exports.
"""

import csv
import io
import random

import pytest

from sd2c_core import SD2CError
from sd2c_core.reading import make_codebook_table, read_codebook, read_pasted_codebook, read_seeds
from sd2c_core.reporting import render_table_file
from sd2c_core.seeds import Cluster, Seeds


def summarise(seeds):
    """Write each cluster as "Parent>Name: seeds (note)"."""
    return " | ".join(
        (f"{cluster.parent}>" if cluster.parent else "")
        + cluster.name
        + (f": {', '.join(cluster.words)}" if cluster.words else "")
        + (f" ({cluster.note})" if cluster.note else "")
        for cluster in seeds.clusters
    )


def copy_cells(text):
    """Return a CSV text's cells as a spreadsheet copies them."""
    copied = io.StringIO()
    csv.writer(copied, delimiter="\t").writerows(csv.reader(io.StringIO(text)))
    return copied.getvalue()


TABLES_BY_MEANING = {
    "Waiting (A long wait) | Terms (Small print)": [
        "Name,Description,Files,References\nWaiting,A long wait,2,12\nTerms,Small print,3,7",
        "Name,Files,References,Created On,Created By,Description\n"
        "Waiting,2,12,01/02/2024 10:15,KL,A long wait\nTerms,3,7,01/02/2024 10:16,JB,Small print",
        "Color,Parent code,Code,Coded segments (all documents),% Coded,Author,Memo\n"
        "●,,Waiting,12,63.2,kim,A long wait\n●,,Terms,7,36.8,jo,Small print",
        "Code System,Memo,Frequency\nCode System,,19\nWaiting,A long wait,12\nTerms,Small print,7",
        ",Code,Comment,Grounded,Density\n●,○ Waiting,A long wait,12,0\n●,○ Terms,Small print,7,1",
        "tag,description,number of highlights\nWaiting,A long wait,12\nTerms,Small print,7",
        "Code,Definition,Example,Exclusion criteria\n"
        'Waiting,A long wait,"slow, so slow",queues\nTerms,Small print,unfair,fees',
        "Name,Description,Files\nWaiting,A long wait,2\nTerms,Small print,3\nTotal,,5",
        "About,,Usage\nName,Description,Files\nWaiting,A long wait,2\nTerms,Small print,3",
        "Nombre,Descripción,Archivos\nWaiting,A long wait,2\nTerms,Small print,3",
        "Project:,Clinic,\nName,Description,Files\nWaiting,A long wait,2\nTerms,Small print,3",
    ],
    "Waiting: wait, delay | Terms: contract": [
        'Ref,Topic,Look for\n1,Waiting,"wait, delay"\n2,Terms,contract',
        'Pos,Issue,Triggers\n1,Waiting,"wait, delay"\n2,Terms,contract',
        'Theme,Cues,Mentions,Share\nWaiting,"wait, delay","1,200",60%\nTerms,contract,800,40%',
        'Theme,Keywords,\nWaiting,"wait, delay",12\nTerms,contract,7',
        'Thema,Stichwörter\nWaiting,"wait, delay"\nTerms,contract',
        'Issue,Keywords\nWaiting,"wait, delay"\nTerms,contract',
        '1,Waiting,"wait, delay"\n2,Terms,contract',
        'Waiting,"wait, delay",60%\nTerms,contract,40%',
        'cluster,Waiting,Terms\nseed words,"wait, delay",contract',
        "Waiting,Terms\nwait,contract\ndelay,",
    ],
    "Food | Food>Price (Food) | Food>Taste | Parking | Parking>Price (Parking)": [
        "parent,code\nFood,Price\nFood,Taste\nParking,Price",
        "Theme,Sub-theme\nFood,Price\n,Taste\nParking,Price",
        "Hierarchical Name,References\nNodes\\\\Food,3\nNodes\\\\Food\\Price,2\n"
        "Nodes\\\\Food\\Taste,1\nNodes\\\\Parking,5\nNodes\\\\Parking\\Price,5",
        "Code,Frequency\nFood,0\nFood > Price,2\nFood > Taste,1\nParking,0\nParking > Price,5",
        "Code System,,Frequency\nCode System,,8\nFood,,0\n,Price,2\n,Taste,1\nParking,,0\n,Price,5",
        "Code,Comment,Code Group 1,Code Group 2\nPrice,,Food,Money\nTaste,,Food,\nPrice,,Parking,",
        "Id,Parent Id,Depth,Title,Description,Weighted\n1,,0,Food,,False\n2,1,1,Price,,False\n"
        "3,1,1,Taste,,False\n4,,0,Parking,,False\n5,4,1,Price,,False",
    ],
    "Food | Food>Price (Food): dear | Food>Size (Food): tiny | "
    "Parking | Parking>Price (Parking): tariff | Parking>Size (Parking): narrow": [
        f"{header}\nFood,Price,dear\nFood,Size,tiny\nParking,Price,tariff\nParking,Size,narrow"
        for header in ("parent,code,keywords", "Theme,Code,Seeds", "Category,Subcategory,Terms")
    ],
    "Café | Café>Tea | Café>Cake": ["Parent,Name\nCafé,Tea\nCafe\u0301,Cake"],
    "Food | Food>Price | Food>Drinks": ["Code,Memo\nFood,\nFood\\Price,\nFood\\Price\\Drinks,"],
    "Emergency: ambulance, 999 | Wait > 2 hours: slow": [
        "Emergency,ambulance,999\nWait > 2 hours,slow,",
        "Code,Seed 1,Seed 2\nEmergency,ambulance,999\nWait > 2 hours,slow,",
    ],
}


@pytest.mark.parametrize("meaning", TABLES_BY_MEANING)
def test_each_layout_gives_the_same_clusters_as_a_file_and_pasted(meaning):
    expected = dict.fromkeys(TABLES_BY_MEANING[meaning], meaning)
    files = {text: summarise(read_codebook(text.encode(), "b.csv").seeds) for text in expected}
    assert files == expected
    pastes = {text: summarise(read_pasted_codebook(copy_cells(text)).seeds) for text in expected}
    assert pastes == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('Issue,Triggers\nWaiting,"wait, delay"\nFood,meal', "could be a header or a cluster"),
        ("Theme,Food,Cars\nTerms,meal,parking", '"Terms" could be a cluster or a header'),
        ("Waiting,2,12\nFood,3,7", "Columns 2 and 3 both hold numbers"),
        ("Id,Parent Id,Title\n1,,Food\n2,7,Price", "an id that no row has"),
    ],
)
def test_an_unclear_layout_is_refused_with_its_cause(text, cause):
    with pytest.raises(SD2CError, match=cause):
        read_codebook(text.encode(), "book.csv")


def test_a_file_of_names_alone_gets_seeds_from_them_and_says_so(tmp_path):
    path = tmp_path / "book.csv"
    path.write_text("Parent,Name,Files\nFood,Price,2\nFood,Tea and cake,3\nCars,Price,1")
    notes = []
    seeds = read_seeds(path, notes.extend)
    assert {c.name: c.words for c in seeds.clusters if c.words} == {"Tea and cake": ("tea", "cake")}
    for note, words in zip(notes, ['"Files"', '"Price (Cars)"', "clusters' names"], strict=True):
        assert words in note


AWKWARD_TEXTS = [
    *("Terms", "Words", "Seeds", "seed words", "cluster", "parent", "note", "strictness", "number"),
    *("Name", "Code", "Files", "12", "007", "1.2", "1. Intro", "50%", "2024-03-01", "True", "N/A"),
    *("Food\\Price", "Food > Price", "a, b; c", 'say "hi"', "x|y", "[Staff]", "# note: x", "```"),
    *("=1+1", "-minus", "+1", "@home", "'quoted", "tea, etc.", "○ dot", "Café", "价格", "sep=;"),
]


def draw_seeds(rng):
    """Draw clusters whose names, seeds and notes look like headers, counts and formulas."""
    clusters = []
    for name in rng.sample(AWKWARD_TEXTS, rng.randint(1, 5)):
        top_names = [cluster.name for cluster in clusters if not cluster.parent]
        clusters.append(
            Cluster(
                name,
                words=tuple(rng.sample(AWKWARD_TEXTS, rng.randint(0, 2))),
                note=rng.choice(["", *AWKWARD_TEXTS]),
                strictness=rng.choice([None, 0, 0.7, 1]),
                parent=rng.choice(["", "", *top_names]),
                number=rng.choice([None, 10 * (len(clusters) + 1)]),
            )
        )
    return Seeds(tuple(clusters))


@pytest.mark.parametrize("layout", ["rows", "columns"])
def test_our_own_export_comes_back_the_same_whatever_the_clusters_are_called(layout):
    rng = random.Random(0)
    like_headers = Seeds.from_dict(
        {n: ["x"] for n in ("seed words", "note", "strictness", "number")}
    )
    for index, seeds in enumerate([like_headers, *(draw_seeds(rng) for _ in range(60))]):
        table = make_codebook_table(seeds, layout)
        names = ["book.csv", "book.xlsx"] if index < 15 else ["book.csv"]
        codebooks = [read_codebook(render_table_file(table, name), name) for name in names]
        codebooks.append(read_pasted_codebook(table.to_csv(sep="\t", index=False)))
        for codebook in codebooks:
            assert summarise(codebook.seeds) == summarise(seeds)
            assert codebook.seeds.resolve_strictness(0.5) == seeds.resolve_strictness(0.5)
            assert (codebook.seeds.numbers, codebook.notes) == (seeds.numbers, [])
