"""The MQTT connection to the server: reports out, receipts and commands in."""
