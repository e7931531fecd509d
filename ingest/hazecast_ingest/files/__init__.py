"""Importing and exporting the tables that users bring.

An import takes these steps, and each has its own folder or module:

1. `formats` gets tables out of CSV files, workbooks and archives.
2. `headings` and `layouts` recognise what kind of table it is.
3. `timestamps` reads the time of each row, and `columns` reads its station and its values.
4. `measurement_reader` joins these into batches of readings.
5. `checks` has the tests of what was assumed, and `import_checks` compares the file with the store.
6. `importer` stores the batches.

Whatever a step assumes, drops or skips, it writes into the table's `read_report`.
"""
