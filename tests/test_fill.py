import pytest

from mwozbench._corpus.corpus import Store
from mwozbench._fill import Filler


@pytest.fixture
def filler():
    """Every query finds rows 1 and 4."""
    return Filler(Store(demo=True).database, lambda domain, constraints: [4, 1], "demo")


def test_details_follow_the_name_before_them(filler):
    response = "[value_choice] place -s : [value_name] ( [value_area] ) or [restaurant_name] ( [value_area] ) [colour]"
    assert (
        filler.fill(response, {}, "restaurant")
        == "2 places : saffron yard ( north ) or monsoon table ( south ) [colour]"
    )


def test_an_offer_stays_until_the_state_names_another(filler):
    names = ("monsoon tables", "", "xyz", "saffron yard")
    offers = [filler.fill("[value_name]", {"restaurant": {"name": name}}, "restaurant") for name in names]
    assert offers == ["monsoon table"] * 3 + ["saffron yard"]


def test_a_total_is_for_the_whole_party(filler):
    state = {"train": {"people": "3"}}
    assert filler.fill("each is [value_price]", state, "train") == "each is 8.40 pounds"
    assert filler.fill("the total is [value_price]", state, "train") == "the total is 25.20 pounds"
