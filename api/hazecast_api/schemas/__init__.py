"""The shapes of requests and replies. Their descriptions are the API's reference, at /docs."""
