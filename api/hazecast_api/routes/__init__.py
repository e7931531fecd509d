"""The routes under /v1: parameters in, one transaction on the store, a typed reply out."""
