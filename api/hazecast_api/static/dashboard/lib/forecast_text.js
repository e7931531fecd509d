// Puts forecasts and their scores into words.

import { percent, quantityName, unitOf } from "./format.js";
import { t } from "./i18n.js";

/** @import { ModelScores } from "#api" */
/** @import { Pollutant } from "./format.js" */

// A calibration on some hundred days cannot tell "never" from "seldom".
const LOWEST_STATED_CHANCE = 0.05;
// With fewer forecasts than this, one episode decides the score.
const FEW_FORECASTS = 200;
// Errors that differ by less than this share are called the same.
const NEGLIGIBLE_GAIN = 0.02;

/**
 * Formats a probability without claiming more certainty than the calibration has.
 * @param {number} probability
 */
export function chanceText(probability) {
  if (probability < LOWEST_STATED_CHANCE) {
    return `<\u00a0${percent(LOWEST_STATED_CHANCE)}`;
  }
  if (probability > 1 - LOWEST_STATED_CHANCE) {
    return `>\u00a0${percent(1 - LOWEST_STATED_CHANCE)}`;
  }
  return percent(probability);
}

/**
 * Sums up a model's scores for one pollutant in a few sentences.
 * @param {ModelScores} scores
 * @param {Pollutant} pollutant
 */
export function scoreSentences(scores, pollutant) {
  const firstDay = scores.hourly[pollutant]?.["1-24"];
  const thirdDay = scores.hourly[pollutant]?.["49-72"];
  const tomorrow = scores.daily.city?.["1"];
  const sentences = [];
  if (firstDay?.persistence_mae) {
    sentences.push(t("accuracy.first_day", errorComparison(firstDay, pollutant)));
  }
  if (thirdDay?.persistence_mae) {
    sentences.push(t("accuracy.third_day", errorComparison(thirdDay, pollutant)));
  }
  if (firstDay) {
    sentences.push(t("accuracy.inside_band", { share: percent(firstDay.inside_band) }));
  }
  if (tomorrow) {
    const share = percent(tomorrow.level_accuracy);
    sentences.push(t("accuracy.tomorrow", { share, baseline: percent(tomorrow.persistence_level_accuracy) }));
  }
  const isFew = scores.runs < FEW_FORECASTS;
  sentences.push(t(isFew ? "accuracy.few_forecasts" : "accuracy.forecast_count", { count: scores.runs }));
  return sentences;
}

/**
 * @param {import("#api").HourlyScore} score
 * @param {Pollutant} pollutant
 */
function errorComparison(score, pollutant) {
  const decimals = pollutant === "co" ? 2 : 1;
  return {
    pollutant: quantityName(pollutant),
    error: `${score.mae.toFixed(decimals)} ${unitOf(pollutant)}`,
    baseline: `${score.persistence_mae.toFixed(decimals)} ${unitOf(pollutant)}`,
    verdict: verdictOn(1 - score.mae / score.persistence_mae),
  };
}

/** @param {number} gain The share by which the error is below the baseline's. */
function verdictOn(gain) {
  if (Math.abs(gain) < NEGLIGIBLE_GAIN) {
    return t("accuracy.same");
  }
  return t(gain > 0 ? "accuracy.better" : "accuracy.worse", { share: percent(Math.abs(gain)) });
}
