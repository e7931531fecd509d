"""The rules that say whether nodes, gateways, data and forecasts are in order."""
