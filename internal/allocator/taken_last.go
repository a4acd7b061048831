package allocator

import "github.com/portplan/terraform-provider-portplan/internal/ports"

// refusedByBrowsers is the bad ports of the Fetch standard,
// https://fetch.spec.whatwg.org/#port-blocking.
var refusedByBrowsers = setOfNumbers(
	1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 53, 69, 77, 79, 87, 95,
	101, 102, 103, 104, 109, 110, 111, 113, 115, 117, 119, 123, 135, 137, 139, 143, 161, 179,
	389, 427, 465, 512, 513, 514, 515, 526, 530, 531, 532, 540, 548, 554, 556, 563, 587,
	601, 636, 989, 990, 993, 995, 1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061,
	6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679, 6697, 10080,
)

// ephemeral is Linux's default net.ipv4.ip_local_port_range. An outgoing
// connection may be using one of these when a server comes to bind it.
var ephemeral = ports.SetOf(ports.Between(32768, 60999))

var (
	takenLastByLowest = []ports.Set{{}}
	takenLastByHash   = []ports.Set{refusedByBrowsers.Union(ephemeral), refusedByBrowsers, {}}
)

// takenLast returns the numbers that each round of a search leaves out. The last
// round leaves out none.
func (p *Pool) takenLast() []ports.Set {
	if p.strategy == Lowest {
		return takenLastByLowest
	}
	return takenLastByHash
}

func setOfNumbers(numbers ...int) ports.Set {
	var set ports.Set
	for _, number := range numbers {
		set.Add(ports.One(number))
	}
	return set
}
