"""The Station page."""

import json

from playwright.sync_api import expect

from tests.support.api import HOSTILE_NAME
from tests.support.dashboard.browser import PHONE

HISTORY = "/v1/stations/centre/history"


def option_of(chart):
    """What ECharts draws in an element."""
    return json.loads(chart.evaluate("chart => JSON.stringify(echarts.getInstanceByDom(chart).getOption())"))


def hours_in_view(chart):
    option = option_of(chart)
    [zoom] = option["dataZoom"]
    return option["xAxis"][0]["data"][zoom["startValue"] : zoom["endValue"] + 1]


def withhold_a_spike(history):
    for hour, value in zip(history["periods"][10:13], (400, 950, 600), strict=True):
        del hour["values"]["pm25"]
        hour["flags"]["pm25"] = "spike"
        hour["withheld"]["pm25"] = value


def test_a_silent_stations_index_is_not_shown_as_current(dashboard):
    page = dashboard.open("station?id=village")
    expect(page.locator(".figure.none")).to_contain_text("No current data")
    expect(page.locator(".figure .aqi")).to_have_text("–")


def test_an_unknown_id_is_said_and_letter_case_does_not_count(dashboard):
    page = dashboard.open("station?id=nosuch")
    expect(page.locator("main")).to_contain_text("There is no station “nosuch”")
    assert page.locator(".figure").count() == 0
    dashboard.open("station?id=EVIL")
    expect(dashboard.card(HOSTILE_NAME).locator(".figure")).to_be_visible()


def test_while_the_server_hangs_the_old_stations_figures_are_gone(dashboard):
    page = dashboard.open("station?id=centre")
    waiting = []
    dashboard.intercept("/v1/stations/evil/aqi", lambda route: waiting.append(route))
    stations = page.get_by_label("Station", exact=True)
    stations.focus()
    with page.expect_request("**/v1/stations/evil/history*"):
        stations.select_option("evil")
    expect(page.locator("main")).to_contain_text("Loading")
    assert page.locator(".figure").count() == 0
    waiting[0].continue_()
    expect(dashboard.card(HOSTILE_NAME).locator(".figure")).to_be_visible()
    expect(stations).to_be_focused()


def test_a_station_opens_at_the_top(open_tab, city_url):
    dashboard = open_tab(city_url, PHONE)
    page = dashboard.open()
    page.locator("td a[href$='id=centre']").click()
    expect(dashboard.card("Flags and gaps")).to_be_visible()
    assert page.evaluate("scrollY") == 0


def test_a_gap_in_one_pollutant_is_listed(dashboard):
    def edit(history):
        for hour in history["periods"][10:13]:
            del hour["values"]["pm25"]

    dashboard.edit_replies(HISTORY, edit)
    row = dashboard.open("station?id=centre").locator(".flags tbody tr", has_text="PM2.5")
    expect(row.locator("td")).to_contain_text(["3 h", "PM2.5", "no readings"])


def test_a_withheld_spike_is_in_the_table_whole_and_beside_the_neighbours(open_tab, city_url):
    dashboard = open_tab(city_url, PHONE)
    dashboard.edit_replies(HISTORY, withhold_a_spike)
    page = dashboard.open("station?id=centre")
    expect(page.locator(".flags")).to_contain_text("left out (400–950)")
    assert page.locator(".flags").evaluate("table => table.scrollWidth <= table.clientWidth")
    chart = page.get_by_role("img", name="Neighbours")
    [line] = option_of(chart)["series"][-1]["markLine"]["data"]
    assert line["label"]["formatter"] == "PM2.5 950"
    dashboard.button("PM2.5").click()
    expect(dashboard.card("PM2.5 beside its neighbours")).to_be_visible()
    assert option_of(chart)["series"][-1]["data"][10:13] == [400, 950, 600]


def test_a_refresh_keeps_the_zoom_the_hidden_series_and_the_scroll_position(dashboard):
    page = dashboard.open("station?id=centre")
    chart = page.get_by_role("img", name="Observed and forecast")
    chart.evaluate("e => echarts.getInstanceByDom(e).dispatchAction({type: 'dataZoom', start: 30, end: 50})")
    zoomed_hours = hours_in_view(chart)
    dashboard.button("Forecast").click()
    page.evaluate("scrollTo(0, 400)")

    def move_on_a_day(history):
        del history["periods"][:24]
        withhold_a_spike(history)

    dashboard.edit_replies(HISTORY, move_on_a_day)
    dashboard.refresh()
    expect(page.locator(".flags")).to_contain_text("isolated spike")
    assert hours_in_view(chart) == zoomed_hours
    assert option_of(chart)["legend"][0]["selected"]["Forecast"] is False
    assert page.evaluate("scrollY") == 400
    expect(dashboard.button("Forecast")).to_be_focused()
