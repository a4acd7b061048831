package nomad

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
)

var (
	mentionsUDP = regexp.MustCompile(`(?i)(^|[^a-z])udp([^a-z]|$)`)
	mentionsTCP = regexp.MustCompile(`(?i)(^|[^a-z])tcp([^a-z]|$)`)
)

// usuallyUDP gives the well-known port of each protocol that runs over UDP by default.
var usuallyUDP = map[string]int{"dns": 53, "dhcp": 67, "tftp": 69, "ntp": 123, "snmp": 161, "syslog": 514, "statsd": 8125, "wireguard": 51820}

// looksLikeUDP goes by what a service's name, label and tags say, and else by what its port is known for.
func (s *service) looksLikeUDP() bool {
	hints := append(s.list("tags"), s.get("port"), s.get("name"))
	mentions := func(word *regexp.Regexp) bool {
		return slices.ContainsFunc(hints, func(hint value) bool { return word.MatchString(hint.Text) })
	}
	if mentions(mentionsUDP) {
		return true
	}
	port := cmp.Or(s.target.Port, &manifest.Port{Container: s.target.Number})
	for name, number := range usuallyUDP {
		if strings.EqualFold(port.Name, name) || cmp.Or(port.Container, port.Host) == number {
			return !mentions(mentionsTCP)
		}
	}
	return false
}
