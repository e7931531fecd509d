"""The options that the commands which read tables have in common."""

from typing import Annotated

import typer

from hazecast_ingest.files.layouts.layout import DateOrder, Stamp

EncodingOption = Annotated[
    str | None, typer.Option(help="If it is not UTF-8: such as gb18030, cp1252 or utf-16.")
]
StampOption = Annotated[Stamp | None, typer.Option(help="Which end of the hour a stamp marks.")]
DateOrderOption = Annotated[DateOrder | None, typer.Option(help="For dates like 01/02/2024.")]
