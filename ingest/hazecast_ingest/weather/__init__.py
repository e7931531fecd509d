"""Taking in weather from Open-Meteo and from files."""
