"""Reading the dates and times of a table, and the period that each value stands for."""
