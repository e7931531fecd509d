"""What the user is told about how a file was read."""

from tests.support.tables import A_AT_ONE, CHINA_HOUR_ENDING, HEADER


def test_a_dry_run_says_what_was_assumed_not_read_and_skipped(hazecast, write):
    path = write(f"站点,时间,PM2.5,氡\n{A_AT_ONE},3,1\n,平均值,3,1\n备注：未经审核\n最大值,3\n")
    assert hazecast("import", path, *CHINA_HOUR_ENDING, "--dry-run").out.splitlines() == [
        "data.csv: A; values: 1 new",
        "  read as the general layout of reference data, with stamps in Asia/Shanghai at the end of periods "
        "of 3600 s; not read: 氡",
        "    时间 as the time",
        "    站点 as the station",
        "    PM2.5 as pm25 in µg/m³",
        "  assumed, as the file does not say: the grade reference (see --grade); pm25 in µg/m³ (see --unit)",
        f"  skipped {path}, line 3: a summary or a note",
        f"  skipped {path}, lines 4, 5: a note",
        "This was a dry run: nothing was stored.",
    ]


def test_a_long_list_of_skipped_lines_is_cut_short(hazecast, write):
    path = write(f"{HEADER}{A_AT_ONE},3\n" + "备注：未经审核\n" * 12)
    assert (
        "lines 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 and 2 more" in hazecast("import", path, *CHINA_HOUR_ENDING).out
    )
