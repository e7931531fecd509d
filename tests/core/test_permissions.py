import pytest

from hazecast.permissions import SCOPES, TokenHolder
from hazecast.times import EARLIEST


@pytest.mark.parametrize(
    ("held", "granted"),
    [
        (["read"], {"read"}),
        (["network"], {"read", "network"}),
        (["operate"], {"read", "network", "operate"}),
        (["warnings", "weather"], {"read", "warnings", "weather"}),
        ([], set()),
    ],
)
def test_a_wider_scope_includes_the_narrower_ones(held, granted):
    holder = TokenHolder("phone", held, EARLIEST)
    assert {scope for scope in SCOPES if holder.has_scope(scope)} == granted
