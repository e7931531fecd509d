"""What every part shares: quantities, units, time, averaging, AQI, messages and settings."""
