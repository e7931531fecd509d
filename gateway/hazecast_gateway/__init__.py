"""The gateway, which carries reports from the coordinator radio to MQTT through an outbox on disk."""
