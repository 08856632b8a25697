"""Publishing, history, keys, projects and tenants, and what each key is shown."""

import json
import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.server import eventually

# JavaScript would move "2" to the front and round the number.
PARAMETERS = '{"type":"object","properties":{"z":{"const":9007199254740993},"2":{"type":"string"}}}'
FILES = {
    "Seats.JSON": f'\ufeff[{{"type":"function","name":"pick_seat",\r\n"parameters":{PARAMETERS}}}]',
    "seats.yml": f"tools:\n  - type: function\n    name: pick_seat\n    parameters: {PARAMETERS}\n",
}
SEARCHING = ["Playground", "Catalog", "Projects"]
PUBLISHING = ["Playground", "Catalog", "Publish", "Revisions", "Projects"]


def test_a_file_is_planned_and_then_published_as_it_was_written(console, server):
    for name, text in FILES.items():
        project = server.new_project()
        console.open(project.url, project.key)
        expect(console.page).to_have_url(re.compile(project.tenant))
        console.visit("Publish")
        console.upload(name, text)
        expect(console.card(f"Plan for {name}")).to_contain_text("1 added")
        expect(console.card("Findings")).to_contain_text("missing-description")
        assert project.paths() == []
        console.press("Publish")
        expect(console.main).to_contain_text("Published as revision 1.")
        expect(console.main).to_contain_text("Every function is ready")
        console.visit("Catalog")
        assert PARAMETERS in console.download("Download")


def test_bad_files_breaking_changes_and_stale_plans_stop_a_publish(console, shop, tools):
    console.open(shop.url, shop.key).visit("Publish")
    console.upload("cut.json", '{"tools": [')
    expect(console.alert).to_contain_text("not valid JSON")
    console.upload("bad.yaml", "- {type: function, name: two words}")
    expect(console.card("Findings")).to_contain_text("invalid-name")
    expect(console.button("Publish")).to_have_count(0)

    console.upload("less.json", json.dumps(tools[:1]))
    console.press("Publish")
    shop.publish(tools[:2])
    console.confirm("Publish anyway")
    expect(console.main).to_contain_text("nothing was published")
    expect(console.card("Plan for less.json")).to_contain_text(f"{len(tools[1]['tools'])} breaking")
    assert "orders.get_order" in shop.paths()
    console.press("Publish")
    console.confirm("Publish anyway")
    expect(console.main).to_contain_text("Published as revision 3.")
    assert "orders.get_order" not in shop.paths()


def test_a_revision_shows_its_lines_and_an_earlier_one_is_restored(console, shop, tools):
    original = shop.http.get("/catalog").text
    edited = tools[0]["tools"][0]
    was, edited["description"] = edited["description"], "Guess when it comes."
    shop.publish(tools)
    page = console.open(shop.url, shop.key).page
    console.visit("Revisions")
    page.get_by_role("link", name="Revision 2").click()
    page.get_by_text("Lines", exact=True).click()
    expect(page.get_by_role("deletion")).to_have_text([f'- "description": "{was}",'])
    expect(page.get_by_role("insertion")).to_have_text(['+ "description": "Guess when it comes.",'])

    console.visit("Revisions")
    console.press("Restore revision 1")
    expect(console.dialog).to_contain_text("The description changed.")
    shop.publish(tools[:1])
    console.press("Restore", console.dialog)
    expect(console.alert).to_contain_text("nothing was restored")
    console.confirm("Cancel")
    console.press("Restore revision 1")
    console.confirm("Restore")
    expect(page.get_by_role("heading", level=1)).to_have_text("Revision 4")
    assert shop.http.get("/catalog").text == original


def test_a_key_is_made_shown_once_and_revoked(console, shop):
    console.open(shop.url, shop.key).visit("Keys")
    console.press("New key")
    console.dialog.get_by_role("textbox", name="Name").first.fill("night agent")
    console.dialog.get_by_role("textbox", name="Namespaces").fill("billing, orders")
    console.dialog.get_by_label("Expires").select_option("In 30 days")
    console.press("Create")
    key = console.block("The new key").text_content()
    agent = shop.server.client(key)
    made = agent.get("/v1/me").json()
    assert (made["role"], made["namespaces"]) == ("search", ["billing", "orders"])
    assert (datetime.fromisoformat(made["expires_at"]) - datetime.now(UTC)).days == 29
    console.confirm("Done")
    expect(console.row("night agent")).to_be_visible()
    assert key not in console.page.content()

    console.press("Revoke night agent")
    console.page.keyboard.press("Enter")  # The focus starts on Cancel.
    expect(console.dialog).to_have_count(0)
    assert agent.get("/v1/me").status_code == 200
    console.press("Revoke night agent")
    console.confirm("Revoke")
    expect(console.row("night agent")).to_have_count(0)
    assert agent.get("/v1/me").status_code == 401


def test_each_key_is_shown_only_what_it_may_do(console, shop):
    shop.server.new_project(shop.tenant, "hidden")
    page = console.open(shop.url, shop.make_key("publish")).page
    expect(console.menu).to_have_text(PUBLISHING)

    console.open(shop.url, shop.make_key("search", project=shop.name, namespaces=["orders"]))
    expect(console.menu).to_have_text(SEARCHING)
    expect(page.get_by_role("option")).to_have_text([shop.name])
    console.search("cancel an order")
    expect(console.hits.first).to_have_text("orders.cancel_order")
    expect(page.get_by_role("button", name="Teach")).to_have_count(0)
    console.hits.first.click()
    expect(console.row("order_id")).to_contain_text("required")
    expect(console.main).not_to_contain_text("billing")
    page.goto(f"{shop.url}/console/#/keys")
    expect(console.alert).to_contain_text("needs a key with the admin role")
    page.goto(f"{shop.url}/console/#/catalog/{shop.tenant}/hidden")
    expect(console.alert).to_contain_text("does not exist, or this key may not see it")

    console.open(shop.url, shop.make_key("admin", namespaces=["orders"])).visit("Keys")
    console.visit("Projects")
    expect(console.main.get_by_role("button")).to_have_count(0)


def test_a_links_key_leaves_the_history_and_a_dead_key_leads_to_sign_in(console, shop):
    page = console.open(shop.url, shop.key).page
    expect(console.goal).to_be_focused()
    entries = page.context.new_cdp_session(page).send("Page.getNavigationHistory")["entries"]
    assert [entry["url"] for entry in entries if shop.key in entry["url"]] == []
    assert shop.key not in page.evaluate("JSON.stringify(localStorage) + document.cookie")

    expiring = shop.limited("search", expires_at=(datetime.now(UTC) + timedelta(seconds=1)).isoformat())
    shop.http.delete(
        f"{shop.url}/v1/tenants/{shop.tenant}/keys/{shop.http.get(f'{shop.url}/v1/me').json()['id']}"
    )
    console.search("cancel an order")
    expect(console.alert).to_contain_text("revoked")
    assert page.evaluate("sessionStorage.length") == 0
    eventually(lambda: expiring.http.get("/tools").status_code == 401)
    for key, reason in ((expiring.key, "expired"), ("tsk_1234…", "not a key")):
        page.get_by_label("Key").fill(key)
        console.press("Sign in")
        expect(console.alert).to_contain_text(reason)


def test_root_goes_from_an_empty_server_to_a_project_and_back(console, new_server):
    page = console.open(new_server.url, new_server.root_key).page
    for kind, name in (("tenant", "acme"), ("project", "desk")):
        expect(console.main).to_contain_text(f"No {kind}s yet")
        console.press(f"New {kind}")
        page.get_by_label("Name").fill(name)
        console.confirm("Create")
    expect(console.main).to_contain_text("the whole catalog of acme/desk")

    console.visit("Projects")
    console.press("Settings of desk")
    page.get_by_label("Record goals").uncheck()
    expect(console.dialog.get_by_text("deletes the goals")).to_be_visible()
    console.confirm("Save")
    expect(console.row("desk")).to_contain_text("not recorded")
    console.press("New project")
    page.get_by_label("Name").fill("desk")
    console.press("Create")
    console.confirm("Cancel")
    assert new_server.root.get("/v1/tenants/acme/projects/desk").json()["record_goals"] is False

    for title, kind, name in (("Projects", "project", "desk"), ("Tenants", "tenant", "acme")):
        console.visit(title)
        console.press(f"Delete {name}")
        console.press(f"Delete the {kind}")  # Not without its name.
        page.get_by_label("to confirm").fill(name)
        console.confirm(f"Delete the {kind}")
        expect(console.main).to_contain_text(f"No {kind}s yet")
    assert new_server.root.get("/v1/tenants").json() == {"tenants": []}


def test_a_server_that_does_not_answer_can_be_tried_again(console, shop):
    console.open(shop.url, shop.key).page.context.set_offline(True)
    console.menu.get_by_text("Revisions").click()
    expect(console.alert).to_contain_text("Cannot reach the server")
    console.page.context.set_offline(False)
    console.press("Try again")
    expect(console.row("Revision 1")).to_be_visible()
