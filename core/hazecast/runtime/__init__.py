"""What every running service needs: logging, the systemd watchdog and the MQTT client."""
