import struct

from hazecast.forecast.types import Outlook, Quantiles, unpack_quantiles


def test_stored_quantiles_are_read_without_the_noise_of_float32():
    packed = struct.pack("<6f", 0.1, 2.2, 35.4, 48.5, 69, 97.2)
    assert unpack_quantiles(packed) == [Quantiles(0.1, 2.2, 35.4), Quantiles(48.5, 69, 97.2)]


def test_an_outlook_that_was_stored_without_missing_pollutants_has_none():
    stored = '{"days":[],"weather":{"hours":0,"sources":[],"issued_at":null,"absent_reason":"none"}}'
    assert Outlook.model_validate_json(stored).missing == ()
