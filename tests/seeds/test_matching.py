import pyarrow as pa
import pytest

from sd2c_core.base.settings import TextSettings
from sd2c_core.seeds.clusters import Seeds
from sd2c_core.seeds.matching import match_seeds
from sd2c_core.text.tokens import tokenize


@pytest.mark.parametrize(
    ("seed", "found", "not_found"),
    [
        ("Refunds", ["a refund", "REFUNDED"], ["refuel"]),
        (
            "credit card",
            ["my Credit  Cards", "credit-card"],
            ["no credit. Card lost", "credit", "card"],
        ),
        ("2FA", ["2fa broke"], ["2 fa"]),
        ("ERR-504", ["got err-504."], ["ERR-505", "504"]),
        ("C++", ["in c++, yes"], ["in C", "in C#"]),
        ("C#", ["(C#)"], ["C++"]),
        (".NET", ["on .NET 8"], ["a fishing net"]),
        ("not working", ["It isn't working", "NOT WORKING"], ["working"]),
        ("IT", ["ask IT"], ["it works", "It works"]),
        ("the", ["the end"], ["then"]),
        ("deliver*", ["delivery", "Delivered"], ["redeliver"]),
        ("*phone", ["smartphone"], ["phones"]),
        ("late deliver*", ["late delivery"], ["delivery late"]),
        ("???", [], ["what???"]),
        ("*", [], ["anything"]),
    ],
)
def test_a_seed_matches_what_people_mean(seed, found, not_found):
    tokens = tokenize(pa.array(found + not_found, pa.large_string()), TextSettings("en"))
    hits = match_seeds(tokens, Seeds.of({"A": [seed]})).per_cluster[:, 0] > 0
    assert list(hits) == [True] * len(found) + [False] * len(not_found)
