"""The parts of report_loss.py: its nodes, its failing system, its imports and its comparison."""
