"""The commands, by subject. Each parses options, calls one of the parts, and prints."""
