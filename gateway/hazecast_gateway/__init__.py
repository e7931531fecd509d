"""From the coordinator radio to MQTT, through a disk outbox."""
