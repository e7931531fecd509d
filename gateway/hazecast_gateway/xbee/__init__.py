"""Talking to an XBee radio over its serial port."""
