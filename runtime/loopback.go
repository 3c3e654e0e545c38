package runtime

import (
	"net/netip"
	"strings"
)

// IsLoopback reports whether a host is this machine by its very name, so that nothing sent there crosses a network.
func IsLoopback(host string) bool {
	address, _ := netip.ParseAddr(host) // a name is no address
	return strings.EqualFold(host, "localhost") || address.IsLoopback()
}
