"""Layouts that users declare."""


def test_a_users_own_layout(hazecast, write, hours, home):
    (home / "layouts").mkdir(parents=True)
    layout = '[ours]\ntime = ["when"]\nstation = "pole"\ntimezone = "+0"\nstamp = "end"\nsentinels = [888]\n'
    (home / "layouts" / "ours.toml").write_text(
        layout + 'columns = { dust = "pm10", "more[1]" = "co" }\nunits = { co = "ppm" }\n',
    )
    path = write('pole,when,dust,more\n7,2020-01-13 01:00,888,"x,2"\n', "a.csv")
    assert "more[1] as co in ppm" in hazecast("import", path, "--dry-run").out
    hazecast("import", path)
    assert hours() == {("08", "pm10"): "sentinel", ("08", "co"): "2.29"}
    assert (
        "layout ours: zone"
        in hazecast("import", path, "--layout", write(layout + "zone = 1", "b.toml"), code=1).err
    )


def test_the_name_of_a_layout_file_may_be_in_capitals(hazecast, write, hours, home):
    (home / "layouts").mkdir(parents=True)
    (home / "layouts" / "OURS.TOML").write_text('[ours]\ntime = ["when"]\nstamp = "start"\n')
    hazecast("import", write("site,when,pm10\nA,2020-01-13T01:00+08:00,8\n"))
    assert hours() == {("01", "pm10"): "8.0"}
