import pytest

from tests.support.webhook import running_receiver


@pytest.fixture
def receiver():
    with running_receiver() as running:
        yield running
