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


def test_aqi_gives_a_total_no_index(hazecast, tmp_path):
    (tmp_path / "rows.csv").write_text("site,pm25\nMax Road,35\nTotal,70\n平均值：,35\n", encoding="utf-8")
    result = hazecast("aqi", tmp_path / "rows.csv", "--standard", "cn-2012")
    assert [line.split(",")[2] for line in result.out.splitlines()] == ["aqi", "50", "", ""]
    assert "lines 3, 4: a summary" in result.err


def test_aqi_says_what_it_assumed_and_left_out(hazecast, tmp_path):
    (tmp_path / "rows.csv").write_text("NO2 in ppb\npm25,no2,臭氧\n-999,100,9\n", encoding="utf-8")
    result = hazecast("aqi", tmp_path / "rows.csv", "--standard", "cn-2012")
    assert result.out.splitlines()[1].split(",")[3] == "94"
    assert "does not say: pm25 in µg/m³ (see --unit)" in result.err
    assert "Not read: 臭氧" in result.err
    assert "line 3: a value that is marked invalid or is impossible" in result.err


def test_aqi_stops_at_an_implausible_unit(hazecast, tmp_path):
    (tmp_path / "rows.csv").write_text("no2\n0.1\n")
    command = ("aqi", tmp_path / "rows.csv", "--standard", "cn-2012")
    result = hazecast(*command, code=1)
    assert (result.out, "--unit no2=ppm" in result.err) == ("", True)
    assert hazecast(*command, "--unit", "no2=ppm").out.splitlines()[1].startswith("0.1,94,")
