import pytest

from tests.search.catalogs import WORKPLACE, Searcher, function, namespace


@pytest.mark.parametrize(
    "written",
    [
        "calendar.findFreeSlots",
        "calendar__findFreeSlots",
        "calendarFindFreeSlots",
        "calendar/find_free_slots",
        "mcp__calendar__findFreeSlots",
        "functions.findFreeSlots",
        "`findFreeSlots()`",
        "FIND_FREE_SLOTS",
        "find-free-slots",
        "findfreeslots",
    ],
)
def test_a_name_in_any_spelling_comes_ahead_of_ranked_hits(any_workplace, written):
    assert any_workplace.paths(written) == ["calendar.findFreeSlots"]
    found = any_workplace.paths(f"what is the weather in Oslo? I also need {written}.")
    assert found[:2] == ["calendar.findFreeSlots", "get_weather"]


def test_a_goal_that_is_a_name_in_words_gets_it_first(any_workplace):
    assert any_workplace.paths("Find free slots")[0] == "calendar.findFreeSlots"


def test_a_name_inside_text_without_spaces(any_workplace):
    assert any_workplace.paths("请调用send_email函数")[0] == "send_email"


@pytest.mark.parametrize("joint", [" ", ", ", " and ", "/", "\n"])
def test_every_function_of_a_list_is_loaded_in_its_order(any_workplace, joint):
    names = ["send_email", "query_docs", "translate_text", "get_weather", "search_flights"]
    assert any_workplace.paths("load the tools " + joint.join(names)) == names


def test_a_plain_name_in_a_list_is_found_too(any_workplace):
    assert "search" in any_workplace.paths("send_email, search, get_weather")[:3]


def test_a_shared_name_gives_each_name_a_turn_and_a_namespace_picks(any_workplace):
    assert any_workplace.paths("create_issue send_email", limit=2) == ["forge.create_issue", "send_email"]
    assert any_workplace.paths("pinboard.create_issue") == ["pinboard.create_issue"]
    assert any_workplace.paths("create_issue in pinboard")[0] == "pinboard.create_issue"


def test_a_name_that_is_a_plain_word_is_only_evidence(any_workplace):
    assert any_workplace.paths("search for a flight to Rome")[0] == "search_flights"


def test_the_exact_spelling_wins_over_one_like_it():
    searcher = Searcher([function("getUser", "A."), function("get_user", "B.")], None)
    assert searcher.paths("get_user") == ["get_user"]
    assert searcher.paths("getUser") == ["getUser"]


def test_names_may_hold_what_joins_a_path():
    searcher = Searcher(
        [*WORKPLACE, namespace("a__b", "X.", function("c__d", "Y."), function("c", "Z."))], None
    )
    assert searcher.paths("a__b__c__d") == ["a__b.c__d"]


def test_a_name_does_not_get_past_a_filter(any_workplace):
    assert "send_email" not in any_workplace.paths("send_email", namespaces=["shop"])


def test_a_named_function_scores_one_and_says_why(any_workplace):
    assert any_workplace.hits("sendEmail")[0]["score"] == 1
    assert "sendEmail" in any_workplace.reasons("sendEmail", "send_email")["named"]
    assert len(any_workplace.paths("sendEmail", min_score=0)) == 8


def test_one_word_that_is_too_long_to_be_a_plain_one_is_a_name(any_workplace):
    found = any_workplace.paths("cancel the order with SEQUENTIALTHINKING")
    assert found[:2] == ["sequentialthinking", "shop.cancel_order"]
