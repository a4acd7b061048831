package inuse

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// hostPattern matches an IPv6 address or any other name of a host, after any user.
const hostPattern = `(?:[\w.-]+@)?([[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:]*[[:xdigit:]]|\w(?:[\w.-]*\w)?)`

var (
	lineBreak  = regexp.MustCompile(`\r\n?|\n`)
	colourCode = regexp.MustCompile(`\x1b\[[\d;]*[mK]`)

	// socketLine matches a protocol, which ss leaves out when asked for only one; a state, which
	// netstat puts last; two queue lengths, which Windows lacks; and the local and the peer's
	// address and port, which BSD joins with a dot.
	socketLine = regexp.MustCompile(`^(?:(?i:(?:mp)?(tcp|udp|sctp)[46]*)\s+)?(?:([A-Z][A-Z0-9-]+)\s+)?(?:\d+\s+\d+\s+)?(\S+)[:.]([\w-]+)\s+\S+[:.]([\w*-]+)(?:\s|$)`)
	// socketProcess matches the program's name as ss -p, or netstat -p, gives it.
	socketProcess = regexp.MustCompile(`users:\(\("([^"]+)"|\s\d+/([^\s:]+)`)
	// portlessLine matches rules, headers, netstat's remarks, and sockets of kinds that have no port.
	portlessLine = regexp.MustCompile(`^(\W*$|(Netid|State|Proto)\s+(State|Recv-Q|Local|RefCnt)|Active \w|\((Not all|No info)|will not be shown|` +
		`(unix|u_str|u_dgr|u_seq|v_str|nl|p_raw|p_dgr|raw6?|icmp6|\?\?\?)\s)`)

	// hostLine matches what heads one host's lines: "web1", "== web1 ==", "Host: web1", or Ansible's "web1 | CHANGED | rc=0 >>".
	hostLine = regexp.MustCompile(`^\W*?(?i:host:?\s+)?` + hostPattern + `(?: \| (?:CHANGED|SUCCESS) \| rc=0)?\W*$`)
	// hostPrefix matches a host before each line: pdsh's "web1: ", or a shell loop's "web1 " or "[web1] ".
	hostPrefix = regexp.MustCompile(`^\[?` + hostPattern + `\]?[\s:|]+`)
)

// socketList is the output of ss or netstat, from any number of hosts, as it is read.
type socketList struct {
	sightings []Sighting
	// heading is the host of the lines that name none.
	heading string
	// hosts is those that the text names, and listening those that have shown a socket.
	hosts     []string
	listening map[string]bool
}

func readSockets(text string) ([]Sighting, error) {
	list := socketList{listening: map[string]bool{}}
	for i, line := range lineBreak.Split(colourCode.ReplaceAllString(text, ""), -1) {
		words := strings.Join(strings.Fields(line), " ")
		if err := list.readLine(words); err != nil {
			return nil, fmt.Errorf("cannot be read at line %d: %w", i+1, err)
		}
	}
	for _, host := range list.hosts {
		if !list.listening[host] {
			return nil, fmt.Errorf("lists no listening socket for the host %s; check that the command succeeded there, or leave that host out", problem.Quote(host))
		}
	}
	if len(list.sightings) == 0 {
		return nil, errors.New("lists no listening socket; run ss -Hltun, or netstat -ltun")
	}
	return list.sightings, nil
}

func (l *socketList) readLine(line string) error {
	if understood, err := l.readOutput(l.heading, line); understood {
		return err
	}
	if match := hostLine.FindStringSubmatch(line); match != nil {
		l.heading = l.addHost(match[1])
		return nil
	}
	if match := hostPrefix.FindStringSubmatch(line); match != nil {
		if understood, err := l.readOutput(l.addHost(match[1]), line[len(match[0]):]); understood {
			return err
		}
	}
	return fmt.Errorf("%s is neither a socket nor a host's name. If a command failed, run it again; otherwise %s", problem.Quote(line), formats)
}

func (l *socketList) addHost(name string) string {
	host := topology.CanonicalAddress(name)
	l.hosts = append(l.hosts, host)
	return host
}

// readOutput reads a line that ss or netstat has printed, and reports whether it is one.
func (l *socketList) readOutput(host, line string) (understood bool, err error) {
	if portlessLine.MatchString(line) {
		return true, nil
	}
	match := socketLine.FindStringSubmatch(line)
	if match == nil {
		return false, nil
	}
	protocol, state, address, port, peerPort := match[1], match[2], match[3], match[4], match[5]
	if protocol == "" && state == "" {
		return false, nil
	}
	if peerPort != "*" && peerPort != "0" {
		return true, nil // A connection's port is its listener's, or a passing one.
	}
	number, err := strconv.Atoi(port)
	if err != nil || !ports.One(number).Valid() {
		return true, fmt.Errorf("%s is no port number; run ss or netstat with -n", problem.Quote(port))
	}
	user := "socket"
	if process := socketProcess.FindStringSubmatch(line); process != nil {
		user = cmp.Or(process[1], process[2])
	}
	l.listening[host] = true
	l.sightings = append(l.sightings, Sighting{
		Port: number, Use: allocator.Use{Protocols: socketProtocol(protocol, state)}, By: user + " on " + address, heading: host,
	})
	return true, nil
}

func socketProtocol(name, state string) ports.Protocols {
	if name == "" && state == "UNCONN" {
		return ports.UDP
	}
	protocol, _ := ports.ParseProtocols(name) // socketLine admits no other name.
	return cmp.Or(protocol, ports.TCP)
}
