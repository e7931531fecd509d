"""Reports of a day, a month or a year, for the command line and the API."""
