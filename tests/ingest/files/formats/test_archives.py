"""Compressed files and zip archives."""

import bz2
import gzip
import lzma

import pytest

from hazecast_ingest.files.formats import archives, text_encoding
from tests.support.tables import (
    BEIJING_TABLE,
    CHINA_HOUR_ENDING,
    CHINESE_TABLE,
    CHINESE_TABLE_HOURS,
    zipped,
)


@pytest.mark.parametrize(
    ("name", "pack"), [("a.csv", bytes), ("a.csv.bz2", bz2.compress), ("a.tsv.xz", lzma.compress)]
)
def test_chinese_headers_plain_or_compressed(hazecast, write, hours, name, pack):
    hazecast("import", write(pack(CHINESE_TABLE.encode()), name), *CHINA_HOUR_ENDING)
    assert hours() == CHINESE_TABLE_HOURS


def test_a_zip_within_a_zip_beside_unrelated_files(hazecast, write, stored):
    inner = zipped({"PRSA_Data/PRSA_Data_Roof.csv": BEIJING_TABLE, "__MACOSX/._x.csv": b"\xff"})
    result = hazecast(
        "import", write(zipped({"PRSA.zip": inner, "data.csv": "Date,Open\n", "a.JPG": b"\xff"}), "uci.zip")
    )
    assert "skipped" in result.out
    assert len(stored()) == 23


def test_a_gzip_file_past_the_limit_is_refused(hazecast, write, monkeypatch):
    monkeypatch.setattr(archives, "MAX_TABLE_BYTES", 1000)
    monkeypatch.setattr(text_encoding, "MAX_TABLE_BYTES", 1000)
    assert (
        "over the limit"
        in hazecast("import", write(zipped({"a.csv": BEIJING_TABLE * 9}), "a.zip"), code=1).err
    )
    assert (
        "over the limit"
        in hazecast("import", write(gzip.compress(BEIJING_TABLE.encode() * 9), "a.gz"), code=1).err
    )


def test_a_line_without_end_is_refused(hazecast, write):
    endless_line = gzip.compress(b"0" * 2_000_000)
    assert "characters in a line" in hazecast("import", write(endless_line, "a.gz"), code=1).err
