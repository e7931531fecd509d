"""The passwords and certificates of a deployment."""
