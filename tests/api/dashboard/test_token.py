"""Entering a token, and what a wrong one does."""

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("token", ["mistyped", "令牌"])
def test_a_wrong_token_is_refused_and_not_kept(dashboard, token):
    page = dashboard.open()
    dashboard.enter_token(token)
    expect(page.get_by_role("dialog")).to_contain_text("does not accept this token")
    dashboard.button("Cancel").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(dashboard.button("Enter a token")).to_be_focused()


def test_a_refresh_leaves_a_half_typed_token_and_its_focus(dashboard):
    page = dashboard.open()
    dashboard.button("Enter a token").click()
    page.keyboard.type("half")
    dashboard.edit_replies("/v1/site", lambda site: site.update(city="Renamed"))
    dashboard.refresh()
    expect(page.locator(".brand")).to_have_text("Renamed")
    page.keyboard.type("-typed")
    expect(page.locator("input[type=password]")).to_have_value("half-typed")
    page.keyboard.press("Shift+Tab")
    expect(dashboard.button("Cancel")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_revoked_token_is_noticed_and_can_be_changed_on_the_overview(open_tab, served_city, hazecast):
    url, _, token = served_city
    dashboard = open_tab(url)
    page = dashboard.open()
    dashboard.sign_in(token)
    expect(dashboard.button("Publish")).to_be_visible()
    hazecast("token", "revoke", "all")
    dashboard.refresh()
    expect(page.locator("main")).to_contain_text("no longer accepts your token")
    expect(dashboard.button("Publish")).to_be_hidden()
    dashboard.sign_in(hazecast("token", "create", "reader").out.strip())
    expect(page.locator("main")).not_to_contain_text("no longer accepts your token")


@pytest.fixture
def private_reads(monkeypatch):
    monkeypatch.setenv("HAZECAST_PUBLIC_READS", "false")


def test_a_private_server_asks_for_a_token_and_signing_out_hides_its_figures(
    private_reads, open_tab, served_city
):
    url, _, token = served_city
    dashboard = open_tab(url)
    page = dashboard.open()
    expect(page.locator("main")).to_contain_text("This needs a valid token")
    dashboard.sign_in(token)
    expect(dashboard.card("The city now")).to_be_visible()
    dashboard.sign_in("")
    expect(page.locator("main")).to_contain_text("This needs a valid token")
    expect(dashboard.card("The city now")).to_be_hidden()
