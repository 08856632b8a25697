"""Searching, browsing and teaching."""

import json
import os
import random
import re
import subprocess
from difflib import SequenceMatcher

from playwright.sync_api import expect

from tests.support.server import eventually

MARKUP = '<img src=x onerror="alert(1)"><b>bold</b></pre>'
UNMET = "zorblax quuxinator"


def function(name, description, **properties):
    parameters = {"type": "object", "properties": properties}
    return {"type": "function", "name": name, "description": description, "parameters": parameters}


def recorded(project, searches):
    eventually(lambda: project.http.get("/insights").json()["searches"] == searches)


def test_an_admin_signs_in_sees_an_unmet_goal_teaches_it_and_finds_it(console, new_server, tools):
    # With no model, a goal that shares no word is unmet whatever the weights.
    shop = new_server.new_project()
    shop.publish(tools)
    page = console.page
    page.goto(shop.url)
    page.get_by_label("Key").fill(shop.key)
    console.press("Sign in")
    console.search("get the shipping ETA")
    expect(console.hits.first).to_have_text("shipping.get_shipping_eta")
    expect(console.card("Hits").get_by_role("listitem").first).to_contain_text("in its name")
    console.search(UNMET)
    expect(console.card("Hits")).to_contain_text("Nothing fits")

    assert shop.found(UNMET) == shop.found(UNMET) == []
    recorded(shop, 2)  # The playground's two are not among them.
    console.visit("Insights")
    expect(console.card("Searches over time").get_by_role("cell")).to_contain_text(["2", "2"])
    expect(console.row(UNMET).get_by_role("cell").nth(1)).to_have_text("2")
    console.press("Teach", console.row(UNMET))
    page.get_by_label("Find a function").fill("void")
    console.dialog.get_by_role("button", name="billing.void_invoice").click()
    expect(console.row(UNMET)).to_have_count(0)
    console.press("Try it")
    expect(console.hits.first).to_have_text("billing.void_invoice")
    assert shop.found(UNMET)[0] == "billing.void_invoice"

    console.visit("Examples")
    exported = json.loads(console.download("Export as a goals file"))
    assert exported == {"goal": UNMET, "expect": [["billing.void_invoice"]]}
    console.press("Forget", console.row(UNMET))
    console.confirm("Forget")
    expect(console.main).to_contain_text("Nothing has been taught yet")
    assert shop.found(UNMET) == []


def test_one_click_teaches_a_hit_and_another_undoes_it(console, shop):
    console.open(shop.url, shop.key).search("cancel an order")
    console.press("Teach this goal to orders.cancel_order")
    expect(console.button("Undo")).to_be_visible()
    [example] = shop.http.get("/examples").json()["examples"]
    assert (example["goal"], example["path"]) == ("cancel an order", "orders.cancel_order")
    console.press("Undo")
    expect(console.page.get_by_text("Undone.")).to_be_visible()
    assert shop.http.get("/examples").json()["examples"] == []


def test_markup_in_descriptions_goals_and_names_shows_as_text(console, project):
    member = function("paint_wall", MARKUP, colour={"type": "string", "description": MARKUP})
    project = project.limited("admin", name=MARKUP)
    project.publish([{"type": "namespace", "name": "decor", "description": MARKUP, "tools": [member]}])
    assert project.found(MARKUP, namespaces=["none"]) == []
    recorded(project, 1)
    page = console.page

    def shows_text(place):
        expect(place).to_contain_text(MARKUP)
        assert page.locator("b, img:not([src='icon.svg'])").count() == 0

    console.open(project.url, project.key).search("paint_wall")
    shows_text(console.card("Hits"))
    console.hits.first.click()
    shows_text(console.card("decor.paint_wall"))
    shows_text(console.card("Arguments"))
    console.visit("Insights")
    shows_text(console.card("Unmet goals"))
    console.press("Teach")
    shows_text(console.dialog.get_by_role("blockquote"))
    console.dialog.get_by_role("button", name="decor.paint_wall").click()
    expect(console.dialog).to_have_count(0)
    for title in ("Examples", "Revisions", "Keys"):
        console.visit(title)
        shows_text(console.main)


def test_the_output_is_exact_and_the_curl_line_gives_the_same_bytes(console, project, tmp_path):
    numbers = {"type": "number", "enum": [9007199254740993, 1.0], "description": 'A "quoted\\": é,\n{[.'}
    project.publish([function("pick_seat", "Pick a seat.", **{"z": numbers, "10": {}, "2": {}})])
    console.open(project.url, project.key).page.get_by_text("Options").click()
    console.page.get_by_label("Most functions").fill("3")
    console.search('pick_seat it\'s "$(touch made)" `touch made` \\ ! \x9b')
    expect(console.hits).to_have_text(["pick_seat"])

    command = console.block("Command").text_content()
    assert project.key not in command and "\x9b" not in command and '"limit":3' in command
    environment = os.environ | project.env | {"no_proxy": "*"}
    sent = subprocess.check_output(["sh", "-c", command], cwd=tmp_path, env=environment, text=True)
    assert list(tmp_path.iterdir()) == []
    assert "9007199254740993" in sent
    shown = console.block("Output as JSON").text_content()
    assert shown == json.dumps(json.loads(sent), indent=2, ensure_ascii=False)
    console.press("Copy the output")
    expect(console.button("Copy the output")).to_have_text("Copied")
    assert console.page.evaluate("navigator.clipboard.readText()") == sent


def test_the_catalog_is_filtered_and_walked_by_keyboard(console, project, tools):
    nested = {"type": "array", "items": {"type": "object", "properties": {"sku": {"enum": ["a", 2]}}}}
    fillers = [function(f"filler_{n}", f"Fills gap number {n} in the list.") for n in range(110)]
    project.publish([*tools, function("ship_crates", "", crates=nested), *fillers])
    page = console.open(project.url, project.key).page
    console.visit("Catalog")
    rows = console.card("Functions").get_by_role("link")
    expect(rows).to_have_count(100)
    page.get_by_role("button", name="Show more").click()
    expect(rows).to_have_count(len(project.paths()))
    expect(console.card("Findings")).to_contain_text("missing-description")

    page.keyboard.press("/")
    page.keyboard.type("CRATES ship")
    expect(rows).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(console.row("crates[].sku")).to_contain_text('"a" | 2')
    page.reload()
    expect(console.card("ship_crates")).to_contain_text("No description.")
    expect(console.card("Findings")).to_contain_text("missing-description")
    page.get_by_label("Namespace").select_option("billing")
    page.get_by_label("Kind").select_option("Read-only")
    expect(rows).to_contain_text(["billing.list_invoices", "billing.list_payments"])
    expect(rows).to_have_count(2)


def test_every_page_fits_a_phone_and_the_theme_is_remembered(console, shop):
    shop.ask("z" * 300)
    recorded(shop, 1)
    page = console.page
    page.set_viewport_size({"width": 360, "height": 700})
    console.open(shop.url, shop.key).search("list orders")
    expect(console.hits.first).to_be_visible()
    for title in console.menu.all_text_contents():
        console.visit(title)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, title

    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    console.press("Switch between light and dark")
    page.reload()
    expect(console.main).to_be_visible()
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_a_line_diff_holds_both_texts_and_marks_no_more_than_difflib(console, server):
    chance = random.Random(1)
    pairs = [[chance.choices("abc", k=chance.randint(0, 9)) for _ in range(2)] for _ in range(200)]
    console.page.goto(server.url + "/console/")
    diffs = console.page.evaluate(
        "async (pairs) => { const { diffLines } = await import('./ui/diff.js');"
        " return pairs.map((pair) => diffLines(...pair)); }",
        pairs,
    )
    for (before, after), lines in zip(pairs, diffs, strict=True):
        assert [line for mark, line in lines if mark != "+"] == before
        assert [line for mark, line in lines if mark != "-"] == after
        matched = sum(block.size for block in SequenceMatcher(None, before, after).get_matching_blocks())
        assert sum(mark == " " for mark, _ in lines) >= matched


def test_insights_follow_new_searches_by_themselves(console, shop):
    page = console.page
    page.clock.install()
    console.open(shop.url, shop.key).visit("Insights")
    expect(console.main).to_contain_text("No agent has searched")
    shop.ask("cancel an order")
    recorded(shop, 1)
    page.clock.fast_forward(5000)
    expect(console.card("Most loaded")).to_contain_text("orders.cancel_order")
    expect(console.card("Never loaded")).to_contain_text("shipping.get_shipping_eta")
    page.get_by_label("Period").select_option("Last 24 hours")
    expect(console.main).to_contain_text("in 1 day")
    expect(console.card("Searches over time").get_by_role("cell")).to_have_text(
        [re.compile(r"\d:\d\d"), "1", "0"]
    )
