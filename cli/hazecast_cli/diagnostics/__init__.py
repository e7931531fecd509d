"""The checks of `hazecast doctor`. Each says how to mend what is wrong, and none shows a secret."""
