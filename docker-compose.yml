# TimescaleDB, Mosquitto and the services. docs/operations.md says how to start it.
name: hazecast

x-service: &service
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  environment: &settings
    HAZECAST_DATABASE_URL: postgresql://hazecast:${DATABASE_PASSWORD:?set it in .env}@database/hazecast
    HAZECAST_MQTT_URL: mqtt://hazecast:${MQTT_PASSWORD:?set it in .env}@broker:1883
    HAZECAST_TIMEZONE: ${HAZECAST_TIMEZONE:-Asia/Shanghai}
    HAZECAST_STANDARD: ${HAZECAST_STANDARD:-cn}
  depends_on:
    database:
      condition: service_healthy
    broker:
      condition: service_started

services:
  database:
    image: timescale/timescaledb:2.19.3-pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: hazecast
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?set it in .env}
      TIMESCALEDB_TELEMETRY: "off"
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that the image runs while it sets itself up has only a socket.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "hazecast"]
      interval: 5s
      retries: 30

  broker:
    image: eclipse-mosquitto:2.0.20
    restart: unless-stopped
    command: ["sh", "/deploy/start-mosquitto.sh"]
    environment:
      MQTT_PASSWORD: ${MQTT_PASSWORD:?set it in .env}
    volumes:
      - ./deploy:/deploy:ro
    ports:
      - "${MQTT_BIND:-127.0.0.1}:1883:1883"

  ingest:
    <<: *service
    command: ["ingest"]

  forecaster:
    <<: *service
    command: ["forecaster"]

  api:
    <<: *service
    command: ["api", "--port", "8000"]
    environment:
      <<: *settings
      HAZECAST_API_HOST: 0.0.0.0
    ports:
      - "${API_BIND:-127.0.0.1}:8000:8000"

  gateway:
    <<: *service
    profiles: ["gateway"]
    command: ["gateway", "--serial", "/dev/radio"]
    environment:
      HAZECAST_MQTT_URL: mqtt://hazecast:${MQTT_PASSWORD:?set it in .env}@broker:1883
      HAZECAST_GATEWAY_ID: ${HAZECAST_GATEWAY_ID:-gateway}
      HAZECAST_BAUD: ${HAZECAST_BAUD:-9600}
    depends_on: [broker]
    devices:
      - "${SERIAL_PORT:-/dev/ttyUSB0}:/dev/radio"
    volumes:
      - outbox:/data

volumes:
  database:
  outbox:
