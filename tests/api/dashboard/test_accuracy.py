"""The Accuracy page."""

from playwright.sync_api import expect


def test_the_hourly_and_the_daily_baseline_have_different_names(dashboard):
    dashboard.open("accuracy")
    hourly = dashboard.card("typical error").locator(".chart-legend button")
    daily = dashboard.card("days with the right level").locator(".chart-legend button")
    expect(hourly).to_have_text(["persistence", "Persistence (the last hour)"])
    expect(daily).to_have_text(["persistence", "Repeating the last whole day"])


def test_another_model_and_pollutant_can_be_chosen(dashboard):
    def add_a_model_with_half_the_error(scorecard):
        scores = scorecard["models"]["persistence"]
        halved = scores["hourly"]["no2"]["1-24"] | {"mae": 4, "persistence_mae": 8}
        scorecard["models"]["auto"] = scores | {"hourly": {"no2": {"1-24": halved}}}

    dashboard.edit_replies("/v1/scorecard", add_a_model_with_half_the_error)
    page = dashboard.open("accuracy")
    expect(page.get_by_label("Model")).to_have_value("persistence")
    page.get_by_label("Model").select_option("auto")
    sentence = "NO₂ was off by 4.0 µg/m³ on average, and persistence by 8.0 µg/m³: 50% better."
    expect(dashboard.card("In plain words")).to_contain_text(sentence)


def test_without_scores_it_says_so(dashboard):
    dashboard.edit_replies("/v1/scorecard", lambda scorecard: scorecard.update(models={}))
    expect(dashboard.open("accuracy").locator("main")).to_contain_text("can be checked yet")
