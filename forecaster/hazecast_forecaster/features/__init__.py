"""What the models read: the named features that are made from a panel.

One path serves training, backtests and live forecasts. A stored model lists the names of its features, and is
retrained when they differ from the code's. So a feature that gets a new meaning must also get a new name.
"""
