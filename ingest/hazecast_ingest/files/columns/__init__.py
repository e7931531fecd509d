"""Reading the columns of a table: stations, numbers, units and marks of validity."""
