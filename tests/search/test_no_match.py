import pytest

from tests.search.catalogs import WORKPLACE, Searcher, function

ETA = function("get_shipping_eta", "Get the estimated delivery date of an order.", order_id="The order")


OFF_TOPIC = [
    "play some jazz",
    "dim the bedroom lights",
    "a recipe for lasagne",
    "check my bank balance",
    "resize this photo",
    "what is the bitcoin price",
    "tell me a joke",
    "restart the database server",
    "how far is the moon",
    "find a dentist",
]


def test_most_goals_that_nothing_fits_are_answered_empty_and_the_rest_are_in_doubt(workplace, encoder):
    answers = [each.hits(goal) for each in (workplace, Searcher([ETA], encoder)) for goal in OFF_TOPIC]
    assert answers.count([]) >= 13
    assert all(hits[0]["score"] < 0.5 for hits in answers if hits)


@pytest.mark.parametrize("goal", ["dim the bedroom lights", "???"])
def test_nothing_fits(any_workplace, any_encoder, goal):
    assert any_workplace.paths(goal) == []
    assert Searcher([ETA], any_encoder).paths(goal) == []


def test_one_shared_word_is_not_enough(workplace):
    assert workplace.paths("get the chords of a song") == []


@pytest.mark.parametrize(
    "goal", ["when will my parcel arrive", "when does Priya Raman get the Lego set from Hamleys"]
)
def test_a_catalog_of_one_answers_what_it_can(encoder, goal):
    assert Searcher([ETA], encoder).paths(goal) == ["get_shipping_eta"]


def test_nothing_fits_after_a_filter(any_workplace):
    assert any_workplace.paths("translate this text into German", namespaces=["calendar"]) == []
    assert any_workplace.paths("weather forecast for Oslo", only=["missing"]) == []


def test_a_query_that_nothing_fits_takes_nothing_from_the_others(any_workplace):
    alone = any_workplace.paths("what is the weather in Oslo")
    assert alone[0] == "get_weather"
    assert any_workplace.paths(["dim the bedroom lights", "what is the weather in Oslo"]) == alone


def test_two_needs_that_nothing_fits_do_not_add_up_to_one_that_does(workplace):
    needs = ["dim the bedroom lights", "get the chords of a song"]
    assert [workplace.paths(goal) for goal in (*needs, " and ".join(needs))] == [[], [], []]


def test_min_score_zero_answers_anyway(any_workplace):
    assert len(any_workplace.paths("dim the bedroom lights", min_score=0)) == 8


def test_a_goal_of_filler_words_can_still_be_meant(any_encoder):
    searcher = Searcher([*WORKPLACE, function("who_am_i", "Get the signed-in user.")], any_encoder)
    assert searcher.paths("who am I?")[0] == "who_am_i"


GIBBERISH = ["zorblax the quuxinator", "flibber jabberwock snarfle", "asdf qwer zxcv"]


@pytest.mark.parametrize("size", [1, 2, 3, len(WORKPLACE)])
def test_gibberish_is_answered_empty(any_encoder, size):
    searcher = Searcher(WORKPLACE[-size:], any_encoder)
    assert [goal for goal in GIBBERISH if searcher.paths(goal)] == []


@pytest.mark.parametrize("goal", ["Xkcdqz", "Blorp", "asdfgh\u2019", "Asdf qwer zxcv"])
def test_a_capital_or_a_quote_does_not_make_gibberish_a_sure_hit(workplace, goal):
    assert all(hit["score"] < 0.5 for hit in workplace.hits(goal))


@pytest.mark.parametrize("name", ["Reykjavik", "Ouagadougou", "Zzyzx"])
def test_a_bare_name_is_not_taken_for_gibberish(encoder, name):
    weather = function("get_weather", "Look up the weather for a city.")
    assert Searcher([weather], encoder).paths(name) == ["get_weather"]


@pytest.mark.parametrize("goal", ["what is 17 * 23", "sqrt(2)", "square root of two"])
def test_a_goal_with_no_word_of_the_catalog_is_not_taken_for_gibberish(encoder, goal):
    calculator = function("calculate", "Evaluate a mathematical expression.", expression="Its text")
    assert Searcher([calculator], encoder).paths(goal) == ["calculate"]


def test_the_more_doubt_that_anything_fits_the_shorter_the_answer(workplace):
    goals = [*OFF_TOPIC, "do the usual thing", "sort it out", "make it better", "what about Tuesday"]
    doubtful = [hits for hits in map(workplace.hits, goals) if hits and hits[0]["score"] < 0.37]
    assert doubtful
    assert all(len(hits) <= 1 + 16 * hits[0]["score"] for hits in doubtful)
