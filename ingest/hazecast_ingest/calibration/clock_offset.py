"""Finding a clock offset between a sensor and a reference.

A wrong clock, a wrong time zone, or a file that stamps the other end of the hour shifts one series against
the other by whole hours. A fit on such series looks plausible and is wrong.
"""

import numpy as np

from hazecast.times import HOUR
from hazecast_ingest.calibration.regression import MIN_HOURS, HourlySeries

# No time zone is further from UTC than this.
MAX_OFFSET_HOURS = 14
# A shift is believed only if the shifted series correlate better than this,
_MIN_CORRELATION = 0.5
# and if their distance from a perfect correlation is less than this share of the distance without a shift.
_MAX_SHARE_OF_DISAGREEMENT = 0.8
# Values are capped at this quantile, so that no single wild hour decides.
_CAP_QUANTILE = 0.99
_NO_CORRELATION = -1.0


def clock_offset_hours(raw: HourlySeries, reference: HourlySeries) -> int:
    """Return by how many hours the sensor's series is late, or 0 unless a shift is clearly better."""
    offsets = range(-MAX_OFFSET_HOURS, MAX_OFFSET_HOURS + 1)
    correlations = {offset: _correlation(raw, reference, offset) for offset in offsets}
    best = max(offsets, key=lambda offset: correlations[offset])
    is_good = correlations[best] > _MIN_CORRELATION
    is_clearly_better = 1 - correlations[best] < _MAX_SHARE_OF_DISAGREEMENT * (1 - correlations[0])
    return best if is_good and is_clearly_better else 0


def _correlation(raw: HourlySeries, reference: HourlySeries, offset_hours: int) -> float:
    """Correlate the reference with the sensor's values of so many hours later."""
    shift = offset_hours * HOUR
    pairs = []
    for hour, reference_value in reference.items():
        raw_value = raw.get(hour + shift)
        if raw_value is not None:
            pairs.append((raw_value, reference_value))
    if len(pairs) < MIN_HOURS // 2:
        return _NO_CORRELATION
    values = np.array(pairs)
    capped = np.minimum(values, np.quantile(values, _CAP_QUANTILE, axis=0))
    if not capped.std(axis=0).all():
        return _NO_CORRELATION
    return float(np.corrcoef(capped.T)[0, 1])
