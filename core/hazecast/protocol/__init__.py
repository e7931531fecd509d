"""The MQTT topics and messages between gateways and the server. docs/protocols.md describes them."""
