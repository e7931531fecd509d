"""The `hazecast` command. Heavy parts are imported by the commands that need them."""
