import pytest

from tests.support.radio import address_of, reporting_nodes, running_coordinator


@pytest.mark.parametrize("mode", [1, 2])
def test_at_commands_here_and_afar(hazecast, mode):
    with running_coordinator(reporting_nodes(1), mode) as radio:

        def at(*arguments, code=0):
            result = hazecast("radio", "at", *arguments, "--serial", radio.port, code=code)
            return result.out + result.err

        assert at("sl") == "SL = 51A00000\n"
        at("NI", "~north}", "--remote", address_of(0))
        assert at("NI", "--remote", address_of(0)) == "NI = ~north}\n"
        assert "did not answer" in at("DB", "--remote", address_of(7), code=1)
        assert "no such command" in at("ZZ", code=1)
        assert "--force" in at("ID", "1", code=1)
        assert "holds a key" in at("KY", "1234", code=1)
