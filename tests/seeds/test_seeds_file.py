"""Test seeds files, codebooks, and edits to the user's clusters."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sd2c_core import SD2CError
from sd2c_core.reading import make_codebook_table, read_seeds_content
from sd2c_core.reporting.colours import pick_seeded_colours
from sd2c_core.reporting.exports import render_table_file
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.definition import Cluster
from sd2c_core.seeds.syntax import format_seeds, parse_seeds


def get_words(seeds):
    return {cluster.name: list(cluster.words) for cluster in seeds.clusters}


def test_a_seeds_file_has_comments_quotes_and_colons_in_names():
    typed = '# comment\n\nQ1: Billing: fee, "no, thanks", wild*, -pizza,\nTime:10:30; noon\n'
    assert get_words(parse_seeds(typed)) == {
        "Q1: Billing": ["fee", "no, thanks", "wild*", "-pizza"],
        "Time": ["10:30", "noon"],
    }


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "no cluster"),
        ("A: x\nfee", "Line 2.*no colon"),
        (": x", "no name"),
        ("A:", "no seed word"),
        ("A: -x", "no seed word"),
        ('A: "x, y', "quotation mark"),
        ("A: x\na: y", "Two clusters are named"),
    ],
)
def test_malformed_seeds_name_their_cause(typed, message):
    with pytest.raises(SD2CError, match=message):
        parse_seeds(typed)


typed_text = st.text('ab ,:;#"*é', min_size=1, max_size=7).filter(str.strip)


@given(typed_text, st.lists(typed_text, min_size=1, max_size=3), typed_text)
def test_any_seeds_survive_the_file(name, words, note):
    seeds = Seeds((Cluster(name, (*words, "-" + words[0].strip()), " ".join(note.split()), 0.7),))
    assert parse_seeds(format_seeds(seeds)) == seeds


@pytest.mark.parametrize("name", ["book.csv", "book.xlsx"])
@pytest.mark.parametrize("layout", ["rows", "columns"])
def test_a_codebook_comes_back_whole(name, layout):
    seeds = Seeds(
        (
            Cluster("Billing", ("-pizza", "no, thanks", "fee"), "About money", 0.7),
            Cluster("Café", ("=tea", "helpful [not help]", "@help", "£")),
        )
    )
    assert (
        read_seeds_content(render_table_file(make_codebook_table(seeds, layout), name), name)
        == seeds
    )


@pytest.mark.parametrize(
    "typed",
    [
        "Theme;Keywords\nA;fee, bill\nB;van\n",
        "A,fee,bill\nB,van,\n",
        "Owner,Seeds,Code\nme,fee;bill,A\nyou,van,B\n",
        "A,B\nfee,van\nbill,\n",
        "Our codebook\n\ncluster,word\nA,fee\n,bill\nB,van\n",
    ],
)
def test_codebooks_as_people_lay_them_out(typed):
    assert get_words(read_seeds_content(typed.encode(), "book.csv")) == {
        "A": ["fee", "bill"],
        "B": ["van"],
    }


def test_a_codebook_that_could_go_either_way_is_refused():
    with pytest.raises(SD2CError, match="one cluster a row or one a column"):
        read_seeds_content(b"a,b\nfee,van\n", "book.csv")


def test_a_seed_that_excel_took_for_a_formula_is_refused():
    with pytest.raises(SD2CError, match='"Food" for a formula'):
        read_seeds_content(b"cluster,seed 1,seed 2\nBills,fee,\nFood,salad,#NAME?\n", "book.csv")


def test_edits_carry_keys_along():
    seeds = Seeds.from_dict({"A": ["x"], "B": ["y"]})
    assert seeds.edit_cluster(1, name="C")["C"].key == 1
    assert seeds.merge_clusters(1, 0).position_by_key == {0: 0, 1: 0}
    assert get_words(seeds.merge_clusters(1, 0)) == {"A": ["x", "y"]}
    assert seeds.remove_cluster(1).position_by_key == {0: 0}
    assert seeds.remove_cluster(1).add_cluster("D")["D"].key == 2


def test_a_new_cluster_gets_a_colour_that_is_not_in_use():
    seeds = Seeds.from_dict({"A": ["x"]})
    for _ in range(45):
        seeds = seeds.add_cluster("B")
        assert len(set(pick_seeded_colours(seeds))) == 2
        seeds = seeds.remove_cluster(seeds["B"].key)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.json", '{"Rooms": ["bed", "bath"], "Food": ["soup"]}'),
        ("s.csv", 'Code,Label,Keywords\n1,Rooms,"bed, bath"\n2,Food,soup\n'),
        ("s.csv", 'Keywords,Theme name\n"bed, bath",Rooms\nsoup,Food\n'),
        ("s.csv", "cluster,seed\nRooms,bed\n,bath\nFood,soup\n"),
        ("s.txt", "```text\nRooms: bed, bath\nFood: soup\n```\n"),
        ("s.csv", '```csv\ncluster,seeds\nRooms,"bed, bath"\nFood,soup\n```\n'),
    ],
)
def test_json_numbered_fenced_and_multi_row_files_give_the_same_seeds(name, content):
    assert get_words(read_seeds_content(content.encode(), name)) == {
        "Rooms": ["bed", "bath"],
        "Food": ["soup"],
    }


def test_rows_of_one_cluster_and_a_cluster_with_only_a_note_lose_nothing():
    content = b"cluster,seeds,note,strictness\nRooms,bed,,0.8\nRooms,bath,,\nFood,,What we ate,\n"
    seeds = read_seeds_content(content, "s.csv")
    assert seeds == Seeds(
        (Cluster("Rooms", ("bed", "bath"), strictness=0.8), Cluster("Food", note="What we ate"))
    )
    assert parse_seeds(format_seeds(seeds)) == seeds
    assert (
        read_seeds_content(render_table_file(make_codebook_table(seeds), "s.xlsx"), "s.xlsx")
        == seeds
    )
