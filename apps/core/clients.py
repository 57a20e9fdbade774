from ipaddress import IPv6Address, IPv6Network

from django.conf import settings
from django.http import HttpRequest

IPV6_PREFIX = 56  # One household is given a network of about this size, and may send from any address in it.


def address_of(request: HttpRequest) -> str:
    """Who sent the request. Of the addresses that a proxy passes on, only the last is the proxy's own word."""
    forwarded = request.META.get("HTTP_X_FORWARDED_FOR") if settings.BEHIND_PROXY else None
    address = forwarded.rpartition(",")[2].strip() if forwarded else request.META.get("REMOTE_ADDR", "")
    if ":" not in address:
        return address
    try:
        parsed = IPv6Address(address.removeprefix("[").partition("]")[0])
    except ValueError:  # Some proxies add the port to an IPv4 address.
        return address.partition(":")[0]
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), IPV6_PREFIX), strict=False).network_address)


def site_of(request: HttpRequest) -> str:
    """Where shoppers' browsers reach GoesWith."""
    return settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}"
