#!/bin/sh
# Runs Mosquitto, and has it read the passwords and the certificate again whenever `hazecast secrets` changes them.
# Usage: start-mosquitto.sh THIS_FOLDER SECRETS_FOLDER RUN_FOLDER, all as absolute paths
set -eu
umask 077
secrets=$2
mkdir -p "$3"
cd "$3"

# Started as root, Mosquitto becomes its own user, who cannot read the owner's files. So it gets copies.
hand_over() {
  cp "$@" .
  if [ "$(id -u)" = 0 ]; then chown -R mosquitto:mosquitto .; fi
}

hand_over "$1/mosquitto.conf" "$1/acl" "$secrets/server.crt" "$secrets/server.key" "$secrets/passwords"
mosquitto -c mosquitto.conf &
broker=$!
trap 'kill "$broker"; wait "$broker"; exit' TERM INT
while kill -0 "$broker" 2>/dev/null; do
  sleep 1
  for file in passwords server.crt server.key; do
    if ! cmp -s "$secrets/$file" "$file"; then
      hand_over "$secrets/passwords" "$secrets/server.crt" "$secrets/server.key"
      kill -HUP "$broker"
    fi
  done
done
exit 1
