"""Running services as processes: supervision, signals and the embedded broker."""
