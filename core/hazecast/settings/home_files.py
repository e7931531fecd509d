"""The names of what an installation keeps in its home folder."""

SETTINGS_FILE = "hazecast.toml"
SQLITE_FILE = "hazecast.db"
# The radio network's id and keys, which every radio of the city is set up with.
NETWORK_FILE = "radio-network.toml"
# The user's own descriptions of file layouts, for `hazecast import`.
LAYOUTS_FOLDER = "layouts"
