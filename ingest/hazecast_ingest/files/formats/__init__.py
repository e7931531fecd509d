"""Getting tables out of CSV files, workbooks and archives."""
