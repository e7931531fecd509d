"""The lead bands that forecasts are scored in, and what a score holds."""

from dataclasses import dataclass

LEAD_BANDS = {"1": (1, 1), "1-6": (1, 6), "1-24": (1, 24), "25-48": (25, 48), "49-72": (49, 72)}


@dataclass(frozen=True)
class Score:
    """One pollutant over one band of leads. Hours without an observation are not scored."""

    scored: int
    mae: float
    persistence_mae: float
    # The share of observations from q10 to q90, which should be near 0.8.
    inside_band: float
