"""The payload formats that sensor nodes send. docs/protocols.md describes each one.

They are in core because both ends decode. A gateway reads the formats that have a header and a checksum
(`autodetect`), and passes other bytes on. Ingest reads those by the node's payload settings (`decode`),
either on arrival or when the settings are given later.
"""
