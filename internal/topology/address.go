package topology

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// Addresses is where an app runs.
type Addresses = maybe.Of[[]maybe.String]

var hostName = regexp.MustCompile(`^\w[\w-]*(\.\w[\w-]*)*\.?$`)

func checkAddresses(problems *problem.List, addresses Addresses) {
	for _, address := range addresses.Value {
		if !address.Unknown && !isAddress(strings.TrimSpace(address.Value)) {
			problems.Errorf(problem.Path{"addresses"}, "Invalid address",
				"%s is not an IP address or a host name. Give each address alone, with no port, brackets, prefix length or scheme.", problem.Quote(address.Value))
		}
	}
}

func isAddress(text string) bool {
	if ip, err := netip.ParseAddr(text); err == nil {
		return ip.Zone() == ""
	}
	// Digits and dots alone are a mistyped IP address, which resolvers may read as another.
	return len(text) <= input.MaxNameLength && hostName.MatchString(text) && strings.Trim(text, "0123456789.") != ""
}

// trimmed is never null, so that modules can always iterate over it.
func trimmed(addresses Addresses) Addresses {
	clean := make([]maybe.String, len(addresses.Value))
	for i, address := range addresses.Value {
		clean[i] = maybe.Unless(address.Unknown, strings.TrimSpace(address.Value))
	}
	return maybe.Unless(addresses.Unknown, clean)
}
