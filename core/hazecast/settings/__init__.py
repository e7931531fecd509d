"""The settings of an installation, and how they are loaded."""
