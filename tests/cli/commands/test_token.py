"""The `token` commands."""


def test_a_token_only_reads_by_default(hazecast):
    assert "the scope read." in hazecast("token", "create", "viewer").err
