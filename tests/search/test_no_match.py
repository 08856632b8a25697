import pytest

from tests.search.catalogs import WORKPLACE, Searcher, function

ETA = function("get_shipping_eta", "Get the estimated delivery date of an order.", order_id="The order")


@pytest.mark.parametrize("goal", ["play some jazz", "dim the bedroom lights", "a recipe for lasagne", "???"])
def test_nothing_fits(any_workplace, any_encoder, goal):
    assert any_workplace.paths(goal) == []
    assert Searcher([ETA], any_encoder).paths(goal) == []


def test_one_shared_word_is_not_enough(workplace):
    assert workplace.paths("get my horoscope") == []


@pytest.mark.parametrize(
    "goal", ["when will my parcel arrive", "is the Lego set that Priya Raman bought from Hamleys on its way"]
)
def test_a_catalog_of_one_answers_what_it_can(encoder, goal):
    assert Searcher([ETA], encoder).paths(goal) == ["get_shipping_eta"]


def test_nothing_fits_after_a_filter(any_workplace):
    assert any_workplace.paths("weather forecast for Oslo", namespaces=["forge"]) == []
    assert any_workplace.paths("weather forecast for Oslo", only=["missing"]) == []


def test_a_query_that_nothing_fits_takes_nothing_from_the_others(any_workplace):
    assert any_workplace.paths(["play some jazz", "what is the weather in Oslo"]) == ["get_weather"]


def test_min_score_zero_answers_anyway(any_workplace):
    assert len(any_workplace.paths("play some jazz", min_score=0)) == 8


def test_a_goal_of_filler_words_can_still_be_meant(any_encoder):
    searcher = Searcher([*WORKPLACE, function("who_am_i", "Get the signed-in user.")], any_encoder)
    assert searcher.paths("who am I?")[0] == "who_am_i"
