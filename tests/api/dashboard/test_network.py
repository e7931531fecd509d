"""The Network page on a field engineer's phone, against a simulated radio network."""

import pytest
from playwright.sync_api import expect

from hazecast.times import DAY, utc_now
from tests.support.api import HOSTILE_NAME
from tests.support.dashboard.browser import PHONE
from tests.support.processes import eventually
from tests.support.radio import address_of, reporting_nodes, running_coordinator

pytestmark = pytest.mark.parametrize("broker", ["mosquitto"], indirect=True)


@pytest.fixture
def phone(broker, open_tab, served_city, services):
    """Signed in on the Network page. Two nodes report, and a third waits to join."""
    url, _, token = served_city
    with running_coordinator(reporting_nodes(3), unjoined=1) as radio:
        services.start("ingest")
        services.start("gateway", "--serial", radio.port)
        eventually(lambda: "Heard node" in services.log("gateway") and "Connected" in services.log("ingest"))
        dashboard = open_tab(url, PHONE)
        dashboard.open("network")
        expect(dashboard.page.locator("main")).to_contain_text("need a token")
        dashboard.sign_in(token)
        refresh_until(dashboard, "2 of 2 nodes online", "Open joining", "pole-1")
        yield dashboard


def refresh_until(dashboard, *texts):
    def is_shown():
        dashboard.refresh()
        dashboard.page.wait_for_timeout(700)
        return all(text in dashboard.page.inner_text("main") for text in texts)

    eventually(is_shown)


def open_node(dashboard, name):
    node = dashboard.page.locator("details", has=dashboard.page.locator("summary", has_text=name))
    node.locator("summary").click()
    return node


def test_a_new_node_is_joined_placed_and_checked(phone):
    page = phone.page
    phone.button("Scan the mesh").click()
    expect(page.locator("output")).to_contain_text("The scan is done")
    phone.button("Open joining for 2 min").click()
    expect(page.locator("output")).to_contain_text([f"Joined: {address_of(2)}", "Nodes that answered"])
    # The line of the mesh has the node's name once the gateway has asked for it.
    refresh_until(phone, "3 of 3 nodes online", "pole-2 ● online")
    expect(page.locator(".mesh li li li")).to_contain_text("pole-2")

    node = open_node(phone, "pole-2")
    expect(node.get_by_label("Station")).to_have_value("")
    expect(phone.button("Place it here")).to_be_disabled()
    phone.button("Run the check").click()
    expect(node).to_contain_text("Choose one above, and place it there")
    node.get_by_label("Station").select_option("evil")
    phone.button("Place it here").click()
    expect(node).to_contain_text(f"It is at {HOSTILE_NAME} from now on")
    expect(node.locator("summary b")).to_have_text(HOSTILE_NAME)
    phone.button("Run the check").click()
    expect(node).to_contain_text("PASSED")

    node.get_by_label("Station").select_option("centre")
    expect(node).to_contain_text(f"This move leaves {HOSTILE_NAME} without a node")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_move_that_replaces_a_planned_one_is_confirmed_first_and_can_be_undone(phone, hazecast):
    next_week = f"{utc_now() + 7 * DAY:%Y-%m-%dT%H:%M}"
    hazecast("node", "place", address_of(1), "harbour", "--since", next_week)
    node = phone.page.locator("details[open]")
    open_node(phone, "pole-1")
    node.get_by_label("Station").select_option("evil")
    with phone.page.expect_event("dialog", lambda dialog: dialog.dismiss() or True) as question:
        phone.button("Place it here").click()
    assert "Harbour (simulated), from" in question.value.message
    expect(phone.button("Place it here")).to_be_enabled()

    phone.page.on("dialog", lambda dialog: dialog.accept())
    phone.button("Place it here").click()
    expect(node.locator("summary b")).to_have_text(HOSTILE_NAME)
    phone.button("Undo the move").click()
    expect(node).to_contain_text("The move is undone")
    expect(node.locator("summary b")).not_to_have_text(HOSTILE_NAME)


def test_a_joining_window_and_a_check_outlast_a_signal_drop_and_a_reload(phone):
    page = phone.page
    page.route("**/v1/{commands,checks}/*", lambda route: route.abort())
    node = open_node(phone, "pole-1")
    phone.button("Run the check").click()
    expect(node.locator("output")).to_contain_text("No connection")
    phone.button("Open joining for 2 min").click()
    expect(phone.card("Gateway").locator("output")).to_contain_text("It goes on at the server")
    page.unroute_all()
    expect(phone.card("Gateway").locator("output")).to_contain_text(f"Joined: {address_of(2)}")
    expect(node.locator("output")).to_contain_text("A new report arrived")

    with page.expect_response("**/v1/commands/*"):
        page.reload()
    expect(phone.card("Gateway").locator("output")).to_contain_text("Joining is open")
    expect(phone.button("Open joining for 2 min")).to_be_disabled()
    expect(node.locator("output")).to_contain_text("A new report arrived")

    phone.button("中文").click()
    expect(phone.card("网关").locator("output")).to_contain_text(f"已入网：{address_of(2)}")
    expect(node.locator("output")).to_contain_text("尚未绑定站点")
    expect(node.locator(".facts")).to_contain_text("1秒")


def test_two_taps_begin_maintenance_once_and_a_refresh_disturbs_no_open_node(phone):
    page = phone.page
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.post_data_json))
    node = open_node(phone, "pole-1")
    node.get_by_label("Station").select_option("evil")
    element = node.element_handle()
    phone.button("Begin maintenance").dblclick()
    expect(node).to_contain_text("do not count until")
    phone.button("Begin maintenance").click(force=True)
    node.get_by_label("Station").focus()
    refresh_until(phone, "Visit first: 1", "in maintenance")
    assert posts == [{"action": "begin"}]
    assert element.evaluate("node => node.isConnected && node.open")
    expect(node.get_by_label("Station")).to_have_value("evil")
    expect(node.get_by_label("Station")).to_be_focused()

    phone.button("End maintenance").click()
    expect(node).to_contain_text("Its readings count again")
