"""Taking in the messages of gateways."""
