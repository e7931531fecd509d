#!/bin/sh
# Gives the user "hazecast" the password in MQTT_PASSWORD, then runs the broker.
set -eu
umask 077
printf 'hazecast:%s\n' "$MQTT_PASSWORD" >/tmp/passwords
mosquitto_passwd -U /tmp/passwords
chown mosquitto /tmp/passwords
exec mosquitto -c /deploy/mosquitto.conf
