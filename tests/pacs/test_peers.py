import pytest

from sonotrace import SonotraceError
from sonotrace.pacs.peers import Archive, Door


def door(*callers, host=None):
    return Door.parse("SONOTRACE", host, 0, callers)


def test_the_node_leaves_loopback_only_for_named_callers():
    assert door().host == door("US1@127.0.0.1").host == door(host="localhost").host == "127.0.0.1"
    assert door("US1@192.0.2.21").host == "0.0.0.0"
    for host in ("0.0.0.0", "::", "192.0.2.1"):
        with pytest.raises(SonotraceError, match="--caller"):
            door(host=host)


@pytest.mark.parametrize(
    ("title", "address", "admitted"),
    [
        ("US 1", "192.0.2.21", True),
        ("US 1", "::ffff:192.0.2.21", True),
        ("US2", "198.51.100.7", True),
        ("US2", "192.0.2.21", False),
        ("us2", "198.51.100.7", False),
        ("US 1", "127.0.0.1", False),
        ("US 1", "2001:db8::1", False),
    ],
)
def test_title_and_address_must_both_fit(title, address, admitted):
    assert door("US 1@192.0.2.21", "US2@198.51.100.0/24").admits(title, address) is admitted


def test_with_no_callers_only_this_machine_is_admitted():
    assert [door().admits("ANY", host) for host in ("::1", "192.0.2.21")] == [True, False]


def test_an_archive_may_have_a_name_or_an_ipv6_address():
    assert Archive.parse("PACS@pacs.example.org:104") == Archive("PACS", "pacs.example.org", 104)
    assert Archive.parse("A@B@[::1]:4242") == Archive("A@B", "::1", 4242)
