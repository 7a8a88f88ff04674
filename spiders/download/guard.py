"""Keeps what a public site links to away from private addresses."""

import asyncio
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from themecrawl.ingest.addresses import is_web

PRIVATE = "private address"

# IPv6 ranges whose last 32 bits are the IPv4 address that is reached: compatible, mapped, translated and NAT64.
_WRAPPED_IPV4 = [ip_network(block) for block in ("::/96", "::ffff:0:0/96", "::ffff:0:0:0/96", "64:ff9b::/96")]


def is_private(address: str) -> bool:
    """Whether an IP address is anything but one host on the public internet."""
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv6Address):
        if any(ip in block for block in _WRAPPED_IPV4):
            ip = IPv4Address(ip.packed[-4:])
        elif ip.is_site_local:
            return True
        else:
            ip = ip.sixtofour or ip
    return not ip.is_global or ip.is_multicast or ip.is_reserved


def is_this_machine(url: str) -> bool:
    """Whether an address is spelled as loopback."""
    return is_web(url) and urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


async def addresses_of(host: str) -> list[str]:
    """The IP addresses that a host has now; empty if it has none."""
    with suppress(ValueError):
        ip_address(host)
        return [host]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(str(address[0]) for *_, address in found))
