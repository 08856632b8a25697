import pytest

from tests.search.catalogs import WORKPLACE, Searcher, function, namespace
from toolsearch.search.lexicon import effect_of


@pytest.mark.parametrize("goal", ["Find the shipping ETA tool for order_42.", "when will my parcel arrive"])
def test_the_shipping_goals_load_the_eta_function(any_workplace, goal):
    assert any_workplace.paths(goal)[0] == "shop.get_shipping_eta"


def test_meaning_outweighs_a_stray_common_word(workplace):
    assert workplace.paths("look up the methods of a Python module")[0] == "query_docs"


def test_a_word_of_an_enum_finds_its_function(any_workplace):
    assert any_workplace.paths("parquet")[0] == "shop.export_report"


def test_a_request_s_words_in_the_arguments_of_another_function_do_not_hide_the_right_one(any_encoder):
    events = {"enum": ["MESSAGE_EDITED", "MEMBER_JOINED", "ROLE_CHANGED"]}
    crowd = [function(f"{verb}_message", f"{verb} message.") for verb in ("create", "update", "delete")]
    searcher = Searcher([*WORKPLACE, *crowd, function("set_hook", "Set a hook.", events=events)], any_encoder)
    for goal in ("edit message", "edit my message"):
        assert searcher.paths(goal)[0] == "update_message"


def test_a_rare_word_that_the_model_never_reads_finds_its_function(any_encoder):
    wordy = function("run_job", "Run a job. " + "It is queued first. " * 60, engine={"enum": ["zorblax"]})
    assert Searcher([*WORKPLACE, wordy], any_encoder).paths("zorblax")[0] == "run_job"


@pytest.mark.parametrize("service", ["forge", "pinboard"])
def test_a_namespace_narrows_the_search_and_each_action_gets_a_slot(any_workplace, service):
    found = any_workplace.paths(f"{service}: create an issue and add a comment", limit=2)
    assert set(found) == {f"{service}.create_issue", f"{service}.add_comment"}


@pytest.mark.parametrize("goal", ["pinboard", "Quillsoft"])
def test_a_service_is_found_by_its_name_or_description(any_workplace, goal):
    found = any_workplace.paths(goal)
    assert len(found) >= 4
    assert all(path.startswith("pinboard.") for path in found[:4])


@pytest.mark.parametrize(
    "goal",
    [
        "Close an issue. Then check the weather in Oslo. Finally email the team.",
        "close an issue, check the weather, and send an email",
        ["close an issue", "weather in Oslo", "email the team"],
    ],
)
def test_every_need_comes_before_any_second_choice(any_workplace, goal):
    found = any_workplace.paths(goal)
    assert {path.split(".")[-1] for path in found[:3]} == {"close_issue", "get_weather", "send_email"}


def test_a_need_at_the_end_of_a_very_long_goal_is_met(any_workplace):
    goal = "We have talked about this for a long time now. " * 330 + "Translate the text into German."
    assert "translate_text" in any_workplace.paths(goal)


def test_the_answer_is_short_when_sure_and_longer_when_not(workplace):
    assert workplace.paths("translate this text into German") == ["translate_text"]
    assert len(workplace.paths("what is the weather in Oslo")) <= 2
    assert len(workplace.paths("issues")) >= 4
    assert len(workplace.paths("issues", limit=3)) == 3


def test_the_answer_grows_to_the_limit_among_many_alike(any_encoder):
    alike = [function(f"ping_{n}", "Ping a host.") for n in range(100, 200)]
    assert len(Searcher(alike, any_encoder).paths("ping a host", limit=50)) == 50


@pytest.mark.parametrize(
    ("goal", "path"),
    [
        ("mrege pull reqest", "merge_pull_request"),
        ("wether in Oslo", "get_weather"),
        ("trasnlate this", "translate_text"),
        ("refundthepayment", "shop.refund_payment"),
        ("pullrequest", "merge_pull_request"),
        ("sequential thinking", "sequentialthinking"),
        ("land my PR", "merge_pull_request"),
        ("get rid of the event", "calendar.delete_event"),
    ],
)
def test_typos_joined_words_abbreviations_and_synonyms(any_workplace, goal, path):
    assert any_workplace.paths(goal)[0] == path


SCRIPTS = [
    function("f1", "指定した都市の天気予報を取得します"),
    function("f2", "メールを送信します"),
    function("f3", "Создать счёт для клиента"),
    function("f4", "Удалить задачу из списка"),
    function("f5", "查询订单的物流状态"),
    function("f6", "حجز تذكرة طيران"),
    function("f7", "बिजली का बिल भरें"),
    function("f8", "Réserver un hôtel"),
    function("f9", "จองโต๊ะร้านอาหาร"),
]


@pytest.mark.parametrize(
    ("goal", "path"),
    [
        ("明日の天気", "f1"),
        ("ﾒｰﾙ", "f2"),
        ("СЧЕТА клиентов", "f3"),
        ("удаление задачи", "f4"),
        ("物流", "f5"),
        ("التذكرة", "f6"),
        ("बिजली", "f7"),
        ("hotel", "f8"),
        ("ร้านอาหาร", "f9"),
    ],
)
def test_words_match_in_any_script(any_encoder, goal, path):
    assert Searcher(SCRIPTS, any_encoder).paths(goal)[0] == path


@pytest.mark.parametrize(
    ("goal", "path"),
    [
        ("¿Qué tiempo hace en Madrid?", "get_weather"),
        ("отменить заказ", "shop.cancel_order"),
        ("发送电子邮件", "send_email"),
        ("ابحث عن رحلات طيران", "search_flights"),
    ],
)
def test_a_goal_in_another_language_than_the_catalog(default_encoder, goal, path):
    assert Searcher(WORKPLACE, default_encoder).paths(goal)[0] == path


def test_ties_break_by_path_whatever_the_order_of_the_catalog(any_encoder):
    # These names differ only in what analysis drops, so every signal ties.
    twins = [function(name, "Ping a host.") for name in ("ping_host", "ping-host", "pingHost", "PingHost")]
    for entries in (twins + WORKPLACE, WORKPLACE + twins[::-1]):
        found = Searcher(entries, any_encoder).paths("ping a host")
        assert found[:4] == sorted(twin["name"] for twin in twins)


def test_filters_apply_before_the_shortlist(any_encoder):
    crowd = namespace("crowd", "Many.", *(function(f"list_issues_{n}", "List issues.") for n in range(100)))
    searcher = Searcher([crowd, *WORKPLACE], any_encoder)
    assert searcher.paths("list the issues", namespaces=["forge"])[0] == "forge.list_issues"


def test_scores_fall_from_at_most_one_and_min_score_replaces_the_cut(any_workplace):
    hits = any_workplace.hits("cancel my order", min_score=0, limit=20)
    scores = [hit["score"] for hit in hits]
    assert len(hits) == 20
    assert scores == sorted(scores, reverse=True)
    assert 1 >= scores[0] > 0.5 > scores[-1] >= 0
    floor = (scores[1] + scores[2]) / 2
    assert any_workplace.paths("cancel my order", min_score=floor) == [hit["path"] for hit in hits[:2]]


def test_a_score_means_the_same_in_a_catalog_of_one(workplace, encoder):
    alone = Searcher([function("get_weather", "Look up the weather for a city.")], encoder)
    for searcher in (alone, workplace):
        assert searcher.hits("weather forecast for Oslo")[0]["score"] > 0.8
        assert searcher.hits("dim the bedroom lights", min_score=0)[0]["score"] < 0.2


def test_reasons_name_the_words_and_their_fields(any_workplace):
    reasons = any_workplace.reasons("shop: exprot sales as parquet", "shop.export_report")
    for expected in (
        '"shop" in its namespace.',
        '"sales" in its description.',
        '"parquet" in its arguments.',
    ):
        assert expected in reasons["words"]
    assert '"exprot" is like "export" in its name.' in reasons["similar"]
    assert ("meaning" in reasons) == (any_workplace.snapshot.index.encoder is not None)
    assert (
        "send an email" in any_workplace.reasons("cancel the order and send an email", "send_email")["need"]
    )


@pytest.mark.parametrize("goal", ["when does it arrive", "my deliveries", "delivery"])
def test_a_reason_names_the_best_field_that_has_any_form_of_the_word(any_workplace, goal):
    reasons = any_workplace.reasons(f"{goal} for order 7", "shop.get_shipping_eta")
    assert "namespace's description" not in " ".join(reasons.values())


def test_a_question_prefers_the_function_that_reads(any_encoder):
    siblings = [function(f"{verb}_watchers", "A page's watchers.") for verb in ("add", "list", "remove")]
    assert Searcher(siblings, any_encoder).paths("who are the watchers")[0] == "list_watchers"


@pytest.mark.parametrize(
    ("goal", "like"),
    [
        ("get rid of the order", "delete_order"),
        ("How do I delete a branch?", "delete_branch"),
        ("take down the post", "remove_post"),
        ("how many are left", "get_stock"),
        ("open an issue", "createIssue"),
        ("open issues", "issues"),
    ],
)
def test_a_goal_has_the_effect_of_its_verb(goal, like):
    assert effect_of(goal) == effect_of(like)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("goal", ["_ and _", "____ then ____", "a_b and __"])
def test_clauses_without_a_word_are_ranked(any_workplace, goal):
    assert all(0 <= hit["score"] <= 1 for hit in any_workplace.hits(goal, min_score=0))


EXAMPLES = ["the printer on floor two is jammed", "my laptop will not boot", "the office wifi is down again"]


def test_examples_find_a_function_for_goals_worded_differently(encoder):
    goal = "my computer does not start"
    plain, taught = (
        Searcher([*WORKPLACE, function("file_itsm", "File an ITSM record.", own)], encoder)
        for own in (None, EXAMPLES)
    )
    assert plain.paths(goal)[:1] != ["file_itsm"]
    assert taught.paths(goal)[0] == "file_itsm"
    assert EXAMPLES[1] in taught.reasons(goal, "file_itsm")["example"]


def test_a_goal_that_is_an_example_gets_its_function_first(any_encoder):
    searcher = Searcher([*WORKPLACE, function("page_oncall", "Page.", ["Cancel my order"])], any_encoder)
    assert searcher.paths("cancel my order!")[:2] == ["page_oncall", "shop.cancel_order"]


def test_examples_do_not_crowd_out_neighbours_that_have_none(any_encoder):
    chatty = [
        f"Hi, can you please {what} my order for me?" for what in ("track", "trace", "locate", "follow")
    ]
    searcher = Searcher([*WORKPLACE, function("track_order", "Track an order.", chatty)], any_encoder)
    assert searcher.paths("Hi, can you please cancel my order for me?")[0] == "shop.cancel_order"
    assert searcher.paths("Hi, can you please send an email for me?")[0] == "send_email"
