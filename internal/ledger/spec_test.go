package ledger_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/allocator"
	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/policy"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

const poolName = "nodes"

// spec is a resource's configuration.
type spec struct {
	Address string
	ledger.Owner
	Pool string
	// Ports has a zero Start where any number will do.
	Ports      map[string]ports.Block
	Hosts      []string
	Contiguous bool
	Label      string
	Definition *allocator.Definition
	Policy     *policy.Definition
	// NameUnknown and PoolUnknown hold for the plan, and not for the apply.
	NameUnknown, PoolUnknown bool
}

// app takes its ports as "http", or as "http=105" for a pin.
func app(name string, entries ...string) spec {
	s := spec{Address: name, Owner: ledger.Owner{Kind: ledger.App, Name: name}, Pool: poolName, Ports: map[string]ports.Block{}}
	for _, entry := range entries {
		port, pin, _ := strings.Cut(entry, "=")
		number, _ := strconv.Atoi(pin)
		s.Ports[port] = ports.One(number)
	}
	return s
}

// pool gives the lowest free numbers.
func pool(name, text string, uniquePer ...string) spec {
	definition := &allocator.Definition{Ports: text, Strategy: "lowest", UniquePer: uniquePer}
	return spec{Address: "_" + name, Owner: ledger.Owner{Kind: ledger.Pool, Name: name}, Pool: name, Definition: definition}
}

func (s spec) at(address string) spec  { s.Address = address; return s }
func (s spec) in(pool string) spec     { s.Pool = pool; return s }
func (s spec) on(hosts ...string) spec { s.Hosts = hosts; return s }
func (s spec) label(label string) spec { s.Label = label; return s }
func (s spec) nameLater() spec         { s.NameUnknown = true; return s }
func (s spec) poolLater() spec         { s.PoolUnknown = true; return s }

func (s spec) with(rules policy.Definition) spec { s.Policy = &rules; return s }

func (s spec) known() spec {
	s.NameUnknown = false
	s.PoolUnknown = false
	return s
}

func (s spec) String() string {
	return fmt.Sprint(s.Pool, "/", s.Name, s.Ports, s.Hosts, s.Contiguous, s.Label, s.Definition, s.Policy, s.NameUnknown, s.PoolUnknown)
}

func (s spec) encode() []byte {
	text, _ := json.Marshal(s)
	return text
}

func (s spec) proposal(prior *instance, private []byte) ledger.Proposal {
	p := ledger.Proposal{
		Pool: maybe.UnknownIf(s.PoolUnknown, s.Pool), Kind: s.Kind, Name: maybe.UnknownIf(s.NameUnknown, s.Name),
		Private: private, Definition: maybe.Known(s.Definition), Policy: maybe.Known(s.Policy), Labels: maybe.Known(s.labels()),
		Request: allocator.Request{Seed: s.Name, Contiguous: s.Contiguous, Addresses: maybe.Known(s.Hosts), Undecided: s.NameUnknown},
	}
	for _, name := range slices.Sorted(maps.Keys(s.Ports)) {
		p.Request.Wants = append(p.Request.Wants, allocator.Want{
			Name: name, At: problem.Path{"ports", name}, Protocols: ports.TCP,
			Number: maybe.Known(s.Ports[name].Start), Size: maybe.Known(s.Ports[name].Size),
		})
	}
	if prior != nil {
		p.Prior = new(prior.state(private))
	}
	return p
}

func (s spec) contents(holding allocator.Holding) ledger.Contents {
	return ledger.Contents{Holding: holding, Definition: s.Definition, Policy: s.Policy, Labels: s.labels(), Detail: s.encode()}
}

func (s spec) labels() map[string]string {
	if s.Label == "" {
		return nil
	}
	return map[string]string{"label": s.Label}
}

// instance is a resource in state. It is replaced, and never changed.
type instance struct {
	spec
	ledger.Applied
	holding allocator.Holding
	tainted bool
}

func (i *instance) state(private []byte) ledger.State {
	return ledger.State{
		Pool: i.Pool, Owner: i.Owner, Token: i.Token, Revision: i.Revision, Private: private,
		Contents: func() (ledger.Contents, error) { return i.contents(i.holding), nil },
	}
}

// instanceOf returns a claim as a refresh or an import puts it in state.
func instanceOf(claim *ledger.Claim, address string, applied ledger.Applied) *instance {
	i := &instance{Applied: applied, holding: claim.Holding}
	if err := json.Unmarshal(claim.Detail, &i.spec); err != nil {
		panic(err)
	}
	i.Address = address
	i.Revision = claim.Revision
	return i
}

// describe stands in for the provider's reading of stored attributes. It knows pinned ports.
func describe(_ ledger.Kind, detail []byte) (ledger.Contents, error) {
	var s spec
	err := json.Unmarshal(detail, &s)
	holding := allocator.Holding{Addresses: s.Hosts, Grants: map[string]allocator.Grant{}}
	for name, block := range s.Ports {
		holding.Grants[name] = allocator.Grant{Block: block, Protocols: ports.TCP}
	}
	return s.contents(holding), err
}
