"""The `aqi` command, which adds the index to a table of concentrations."""


def test_aqi_tells_missing_from_not_monitored_and_keeps_text_as_text(hazecast, tmp_path):
    (tmp_path / "rows.csv").write_text("note,PM2.5,CO (ug/m3)\n=1+1,60.4,/\n-5,60.4,NaN\nfault,-999,12000\n")
    assert hazecast("aqi", tmp_path / "rows.csv", "--standard", "cn-2026").out.splitlines() == [
        "note,PM2.5,CO (ug/m3),aqi,category,primary",
        "'=1+1,60.4,/,100,Good,pm25",
        "-5,60.4,NaN,,,",
        "fault,-999,12000,104,Lightly polluted,co",
    ]


def test_aqi_prints_nothing_of_a_damaged_file(hazecast, tmp_path):
    (tmp_path / "rows.csv").write_text("pm25\n12\nhigh\n")
    result = hazecast("aqi", tmp_path / "rows.csv", "--standard", "us-2024", code=1)
    assert (result.out, "line 3" in result.err) == ("", True)


def test_aqi_refuses_a_mean_that_it_cannot_use_and_keeps_every_row(hazecast, tmp_path):
    (tmp_path / "rows.csv").write_text("date,pm25_24h,pm10 raw\n2 Jan 2024,,\n3 Jan 2024,300,1\n")
    assert "Add --daily" in hazecast("aqi", tmp_path / "rows.csv", "--standard", "cn-2012", code=1).err
    result = hazecast("aqi", tmp_path / "rows.csv", "--standard", "cn-2012", "--daily")
    assert [line.split(",")[3] for line in result.out.splitlines()] == ["aqi", "", "350"]
    assert "Not read: pm10 raw" in result.err
