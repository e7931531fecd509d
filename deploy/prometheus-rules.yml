# Example alert rules. They expect the services to be scraped under the job "hazecast".
groups:
  - name: hazecast
    rules:
      - alert: HazecastServiceDown
        expr: up{job="hazecast"} == 0 or hazecast_heartbeat_age_seconds > 600
        for: 5m
        annotations:
          summary: A service does not run. `hazecast doctor` says which.
      - alert: HazecastDataStale
        expr: hazecast_data_age_seconds > 2 * 3600
        annotations:
          summary: The newest hour with data ended over two hours ago.
      - alert: HazecastForecastStale
        expr: hazecast_forecast_age_seconds > 2 * 3600
        annotations:
          summary: The served forecast is over two hours old.
      - alert: HazecastModelOld
        expr: hazecast_model_age_seconds{model="auto"} > 3 * 86400
        annotations:
          summary: The default model has not been retrained for three days.
      - alert: HazecastGatewayOffline
        expr: hazecast_gateways{state="offline"} > 0
        for: 10m
        annotations:
          summary: A gateway is offline. `hazecast gateways` says which.
      - alert: HazecastBacklogGrows
        expr: hazecast_outbox_reports > 1000 and deriv(hazecast_outbox_reports[15m]) > 0
        for: 15m
        annotations:
          summary: Reports pile up at a gateway. Check ingest and the database.
      - alert: HazecastReportsDropped
        expr: delta(hazecast_dropped_reports[1h]) > 0 or hazecast_gateway_outbox_fault > 0
        annotations:
          summary: An outbox is full or damaged, and readings are being lost.
      - alert: HazecastStoreFails
        expr: rate(hazecast_ingest_store_failures_total[5m]) > 0
        for: 5m
        annotations:
          summary: Ingest cannot write to the database.
      - alert: HazecastNoticesFail
        expr: hazecast_failing_notices > 0
        for: 15m
        annotations:
          summary: Notices do not reach a channel. `hazecast notices list` says why.
      - alert: HazecastApiErrors
        expr: sum(rate(hazecast_api_requests_total{status=~"5.."}[5m])) > 0.1
        for: 5m
        annotations:
          summary: The API answers with server errors.
      - alert: HazecastSendingHeld
        expr: hazecast_sending_held > 0
        annotations:
          summary: A restored copy sends no notices. `hazecast notices resume` lets it.
