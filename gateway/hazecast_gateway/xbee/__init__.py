"""Talking to an XBee radio over its serial port.

Bytes from `serial_port` become frames in `framing`, and frames become `events` in `frame_parser`.
`api_mode` puts these together. "The user guide" is Digi's XBee 3 Zigbee user guide, document 90001539.
"""
