package cli

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// question is what who is asked: about a name if it has one, or else about a port.
// The protocols, the pool and the address are empty for all.
type question struct {
	name          string
	port          int
	protocols     ports.Protocols
	pool, address string
}

var (
	// portLike matches what is meant as a port, even a mistyped one, rather than as a name.
	portLike = regexp.MustCompile(`:|^[\d.,+-]+(/|$)`)
	nameLike = regexp.MustCompile(`^[\w./-]+$`)
)

// parseQuestion reads an owner's name, or a port as in 31022, 31022/tcp, :31022 and 10.0.0.5:31022.
func parseQuestion(text, pool, address string) (question, error) {
	if err := checkAddresses(address); err != nil {
		return question{}, err
	}
	q := question{pool: pool, address: topology.CanonicalAddress(address)}
	text = strings.TrimSpace(text)
	if portLike.MatchString(text) {
		return q.aboutPort(text)
	}
	if !nameLike.MatchString(text) {
		return q, fmt.Errorf("%s is neither a port nor an owner's name", problem.Quote(text))
	}
	q.name = text
	return q, nil
}

func (q question) aboutPort(text string) (question, error) {
	socket, protocols, _ := strings.Cut(text, "/")
	host, number, err := net.SplitHostPort(socket)
	if err != nil {
		host, number = "", socket
	}
	if host == "*" {
		host = ""
	}
	q.port, err = parsePort(number)
	if err := cmp.Or(err, checkAddresses(host)); err != nil {
		return q, err
	}
	if q.protocols, err = ports.ParseProtocols(protocols); err != nil {
		return q, fmt.Errorf("%w. If it is a name, put its kind before it, as in app/NAME", err)
	}
	host = topology.CanonicalAddress(host)
	if host != "" && q.address != "" && host != q.address {
		return q, fmt.Errorf("%s and --address name different addresses: give one", problem.Quote(text))
	}
	q.address = cmp.Or(host, q.address)
	return q, nil
}
