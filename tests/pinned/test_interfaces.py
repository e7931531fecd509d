"""The OpenAPI schema and the tree of commands are as released."""

import pytest

from tests.pinned.transcripts import assert_as_pinned, record


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return record("interfaces", tmp_path_factory.mktemp("interfaces"))


@pytest.mark.parametrize("name", ["openapi.json", "commands.txt"])
def test_the_interface_is_as_pinned(recorded, name):
    assert_as_pinned(recorded / name)
