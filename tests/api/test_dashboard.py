"""Every page in Chromium."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import hazecast_api
from tests.support.api import HOSTILE_NAME
from tests.support.processes import eventually, kill
from tests.support.radio import address_of, reporting_nodes, running_coordinator

PAGES = [
    "",
    "station?id=evil",
    "station?id=centre&of=pm25",
    "analysis",
    "analysis?id=evil",
    "accuracy",
    "network",
]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
expect.set_options(timeout=60_000)


@pytest.fixture
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


def watched_page(browser, url, **options):
    """With a list of all that must not happen."""
    page, faults = browser.new_page(**options), []
    page.set_default_timeout(60_000)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on(
        "request",
        lambda request: (
            request.url.removeprefix("blob:").startswith((url, "data:")) or faults.append(request.url)
        ),
    )
    return page, faults


def sign_in(page, token):
    page.get_by_role("button", name="Enter a token").click()
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Use this token").click()


@pytest.mark.parametrize(("language", "width"), [("en", 1920), ("zh", 390)])
def test_every_page_draws_cleanly_and_a_hostile_name_stays_text(browser, served_city, language, width):
    url, _, _ = served_city
    page, faults = watched_page(browser, url, viewport={"width": width, "height": 900})
    page.on("dialog", faults.append)
    for name in PAGES:
        page.goto("about:blank")
        page.goto(f"{url}/?lang={language}#/{name}")
        page.wait_for_selector("main[aria-busy=false]")
        for mark in page.locator("canvas, .pin").all()[:9]:  # tooltips and legends show names too
            mark.hover(force=True)
        assert page.locator("main img").count() == 0
        assert (HOSTILE_NAME in page.inner_text("main")) == (name not in ("accuracy", "network"))
        assert page.locator("canvas").count() >= {"s": 4, "a": 2}.get(name[:1], 0)
        assert not re.search(r"undefined|NaN|null|\{\d\}|[a-z]:[a-z]", page.inner_text("body"))
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        expect(page.locator("body")).to_contain_text(
            "非官方" if language == "zh" else "not an official publication"
        )
        expect(page.locator(".simulated")).to_be_visible()
    assert faults == []


def test_an_officer_publishes_and_stale_or_cut_off_data_does_not_pass_for_current(browser, served_city):
    url, server, token = served_city
    page, _ = watched_page(browser, url)
    page.clock.install()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{url}/#/station?id=village")
    expect(page.locator(".figure.none")).to_contain_text("No current data")
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text("Silent stations: 1")).to_be_visible()
    assert page.locator(".warning").count() == 0
    page.get_by_role("link", name="Network").click()
    sign_in(page, token)
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("button", name="Publish").click()
    expect(page.locator(".warning.public")).to_contain_text("Yellow warning")
    kill(server)
    page.clock.fast_forward(31_000)  # it refreshes by itself
    expect(page.get_by_role("alert")).to_contain_text("is not current")


@pytest.mark.parametrize("broker", ["mosquitto"], indirect=True)
def test_a_field_engineers_phone(broker, browser, served_city, services):
    url, _, token = served_city
    page, faults = watched_page(browser, url, viewport={"width": 390, "height": 800})
    with running_coordinator(reporting_nodes(3), unjoined=1) as radio:
        services.start("ingest")
        services.start("gateway", "--serial", radio.port)
        eventually(lambda: "Heard node" in services.log("gateway") and "Connected" in services.log("ingest"))
        page.goto(f"{url}/#/network")
        sign_in(page, token)

        def shows(text):
            page.evaluate("dispatchEvent(new Event('refresh'))")
            page.wait_for_timeout(700)
            return text in page.inner_text("main")

        eventually(lambda: shows("Open joining"))
        page.get_by_role("button", name="Open joining").click()
        expect(page.locator("main")).to_contain_text(f"Joined: {address_of(2)}")
        eventually(lambda: shows("3 of 3 nodes online") and page.locator(".mesh li li li").count() == 1)
        page.locator("summary", has_text="pole-2").click()
        node = page.locator("details[open]")
        node.get_by_label("Station").select_option("evil")
        before = node.element_handle()
        page.evaluate("dispatchEvent(new Event('refresh'))")
        page.wait_for_function("element => !element.isConnected", arg=before)
        expect(node.get_by_label("Station")).to_have_value("evil")
        node.get_by_role("button", name="Place it here").click()
        expect(node).to_contain_text("It is at evil")
        node.get_by_role("button", name="Run the check").click()
        expect(node).to_contain_text("PASSED")
        node.get_by_role("button", name="Begin maintenance").click()
        expect(node).to_contain_text("in maintenance")
    assert faults == []


def test_every_text_has_its_chinese():
    folder = Path(hazecast_api.__file__).with_name("static") / "dashboard"
    texts = {
        text for path in folder.glob("*.js") for text in re.findall(r'\bt\(\s*"([^"]+)"', path.read_text())
    }
    chinese = (folder / "chinese.js").read_text()
    assert len(texts) > 100
    assert [
        text for text in texts if f'"{text}":' not in chinese and not re.fullmatch(r"\w+:\w+", text)
    ] == []
