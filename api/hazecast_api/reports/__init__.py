"""The forms of a compliance report: JSON, a page to print and a workbook, for the API and the command line.

`reply` turns the store's report into the JSON reply. `layout` arranges that reply in tables, which `html` and
`xlsx` write out, so the three forms always show the same figures.
"""
