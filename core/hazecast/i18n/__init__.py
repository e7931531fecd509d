"""Translations of the texts that the server shows and sends."""
