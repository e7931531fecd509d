"""Measure the errors of three papers' networks, by each paper's own protocol, on Beijing and Shenyang.

Every network has the product's layers and default settings, and predicts the next hour. It is trained on
all stations together, and each figure is the mean over the seeds. The baselines are the networks that each
paper compares with, and persistence. docs/papers.md names the papers.
"""

from decimal import Decimal
from pathlib import Path

import numpy as np

from common.options import add_beijing, add_number, new_parser
from common.panels import beijing_time, imported_panel
from common.paper_plots import plot_against_observed, plot_correlations, plot_stl_parts
from common.paper_study import LEAD_IN_HOURS, STL_PERIOD_HOURS, Effort, Study
from common.tables import print_header, print_row
from hazecast.aqi import STANDARDS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.features import stl

RNN_STATIONS, RNN_TRAINING_HOURS, RNN_TEST_HOURS = 10, 1_791, 100
STL_TRAINING_HOURS, STL_TEST_HOURS = 4_882, 206
STL_NETWORK = "stl-convlstm-gru"
# That network reads so many of the newest hours of each part.
STL_INPUT_HOURS = 8
LIAONING_NETWORK = "cnn-bilstm-attention"
PM25 = POLLUTANTS.index("pm25")
PM25_AXIS_LABEL = "PM2.5, µg/m³"


def print_scores(title, study, predictions_by_label, output=0):
    """Print the errors of persistence and of each label's predictions, for one output of a study."""
    observed = study.observed[:, output]
    is_positive = observed > 0
    print_header(title, "MAE", "RMSE", "MAPE", "R²", "Largest error")
    for label, predictions in ({"persistence": [study.persistence]} | predictions_by_label).items():
        # Its shape is [seed, test sample].
        errors = np.abs(np.array(predictions)[..., output] - observed)
        rmse_by_seed = np.sqrt(np.mean(errors**2, axis=1))
        mape = np.mean(errors[:, is_positive] / observed[is_positive])
        r2 = np.mean(1 - rmse_by_seed**2 / observed.var())
        largest_error = errors.max(axis=1).mean()
        cells = [f"{errors.mean():.2f}", f"{rmse_by_seed.mean():.2f}", f"{mape:.1%}", f"{r2:.3f}"]
        print_row([label, *cells, f"{largest_error:.0f}"])


def hourly_aqi(concentrations):
    """Return the AQI of one hour's six pollutants under HJ 633-2012, or NaN if one is missing."""
    if np.isnan(concentrations).any():
        return np.nan
    means = {
        pollutant: {"1h": Decimal(f"{value:.3f}")}
        for pollutant, value in zip(POLLUTANTS, concentrations, strict=True)
    }
    return float(STANDARDS["cn-2012"].index(means, means, daily=False).aqi)


def aqi_of(pollutants):
    """Replace the last axis of an array, which holds the pollutants, by one that holds only the AQI."""
    return np.apply_along_axis(hourly_aqi, -1, pollutants)[..., None]


def rnn_paper(beijing, effort, plots):
    """Predict the AQI directly with three networks, and with the RNN by way of the six pollutants."""
    hours = LEAD_IN_HOURS + RNN_TRAINING_HOURS + RNN_TEST_HOURS
    panel = beijing.window(beijing_time("2015-06-01"), hours).of_stations(np.arange(RNN_STATIONS))
    lacks_a_pollutant = np.isnan(panel.pollutants).any(axis=-1, keepdims=True)
    complete_hours = np.where(lacks_a_pollutant, np.nan, panel.pollutants)
    direct = Study(panel, aqi_of(complete_hours), RNN_TEST_HOURS, effort)
    indirect = Study(panel, complete_hours, RNN_TEST_HOURS, effort)

    predictions = {network: direct.predictions(network) for network in ("rnn", "cnn", "mlp")}
    predictions["rnn, through the pollutants"] = list(map(aqi_of, indirect.predictions("rnn")))
    print_scores("AQI, Beijing", direct, predictions)
    plot_against_observed(plots / "rnn.png", direct, "AQI", "rnn", predictions["rnn"][0])


def scaled_pm25(study):
    """Return PM2.5 as the networks read it, in the shape [station, hour]."""
    return study.features.hourly.column("value")[..., PM25]


def parts_of_whole_series(study):
    """Return a change of inputs that decomposes each station's whole series at once, its future included."""
    parts = np.array([stl.decompose(series, STL_PERIOD_HOURS) for series in scaled_pm25(study)])

    def change_inputs(tables, query):
        hours = query.last_hours[:, None] + np.arange(1 - STL_INPUT_HOURS, 1)
        for part, name in enumerate(stl.PARTS):
            tables[name].column("value")[:, :, PM25] = parts[query.stations[:, None], part, hours]

    return change_inputs


def robust_parts(study):
    """Return a change of inputs that decomposes each window of a single station with STL's robust loop."""
    [series] = scaled_pm25(study)
    parts_by_last_hour = {}

    def parts_until(last_hour):
        if last_hour not in parts_by_last_hour:
            window = series[last_hour + 1 - LEAD_IN_HOURS : last_hour + 1]
            parts = stl.decompose(window, STL_PERIOD_HOURS, robust=True)
            parts_by_last_hour[last_hour] = parts[:, -STL_INPUT_HOURS:]
        return parts_by_last_hour[last_hour]

    def change_inputs(tables, query):
        for part, name in enumerate(stl.PARTS):
            tables[name].column("value")[:, :, PM25] = [parts_until(hour)[part] for hour in query.last_hours]

    return change_inputs


def stl_paper(beijing, effort, plots):
    """Predict PM2.5 from 1 January to 31 July, with the decomposition and without."""
    panel = beijing.window(beijing_time("2015-08-01"), LEAD_IN_HOURS + STL_TRAINING_HOURS + STL_TEST_HOURS)
    study = Study(panel, panel.pollutants[..., [PM25]], STL_TEST_HOURS, effort)
    networks = (STL_NETWORK, "convlstm-gru", "cnn-gru", "gru")
    predictions = {network: study.predictions(network) for network in networks}
    leaking_label = f"{STL_NETWORK}, whole series decomposed (sees its future)"
    predictions[leaking_label] = study.predictions(STL_NETWORK, parts_of_whole_series(study))
    print_scores("PM2.5, Beijing", study, predictions)
    plot_against_observed(plots / "stl.png", study, PM25_AXIS_LABEL, STL_NETWORK, predictions[STL_NETWORK][0])
    plot_stl_parts(plots / "stl-parts.png", panel, STL_PERIOD_HOURS)
    compare_robust_loop(panel.of_stations(np.array([0])), effort)


def compare_robust_loop(panel, effort):
    """Try STL's robust loop. It is not linear and has to run for each window, so one station is used."""
    study = Study(panel, panel.pollutants[..., [PM25]], STL_TEST_HOURS, effort)
    predictions = {
        "without the robust loop": study.predictions(STL_NETWORK),
        "with it": study.predictions(STL_NETWORK, robust_parts(study)),
    }
    print_scores(f"PM2.5, {panel.station_ids[0]}", study, predictions)


def liaoning_paper(city, panel, pollutant_labels, effort, plots):
    """Predict a city's first pollutants. The paper's split is not known, so the last fifth is the test."""
    study = Study(panel, panel.pollutants[..., : len(pollutant_labels)], panel.hours // 5, effort)
    predictions = {network: study.predictions(network) for network in (LIAONING_NETWORK, "lstm", "cnn")}
    for output, label in enumerate(pollutant_labels):
        print_scores(f"{label}, {city}", study, predictions, output)
    plot = plots / f"{city.lower()}.png"
    plot_against_observed(plot, study, PM25_AXIS_LABEL, LIAONING_NETWORK, predictions[LIAONING_NETWORK][0])


def main():
    """Import both cities, and follow each paper."""
    parser = new_parser(__doc__)
    add_beijing(parser)
    parser.add_argument("shenyang", type=Path, help="the folder of the Shenyang data set")
    parser.add_argument("plots", type=Path, help="a folder for the plots")
    add_number(parser, "--steps", 500, "training steps of a network")
    add_number(parser, "--seeds", 2, "seeds that each network is trained with")
    options = parser.parse_args()
    effort = Effort(steps=options.steps, seed_count=options.seeds)
    plots = options.plots
    plots.mkdir(parents=True, exist_ok=True)

    beijing = imported_panel(options.beijing)
    shenyang = imported_panel(options.shenyang)
    plot_correlations(plots / "correlations.png", {"Beijing": beijing, "Shenyang": shenyang})
    rnn_paper(beijing, effort, plots)
    stl_paper(beijing, effort, plots)
    liaoning_paper("Beijing", beijing, ["PM2.5", "PM10"], effort, plots)
    liaoning_paper("Shenyang", shenyang, ["PM2.5"], effort, plots)


if __name__ == "__main__":
    main()
