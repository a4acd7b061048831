package marathon

import (
	"slices"
	"strconv"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
)

// defaultPortName is the port that Marathon gives an app that lists none.
const defaultPortName = "default"

// definition is an item of "portDefinitions", or of the older "ports".
type definition struct{ *document.Node }

func (d definition) number() int {
	if d.IsObject() {
		return d.Value("port").Port()
	}
	return d.Scalar().Port()
}

func (d definition) write(number int) {
	if d.IsObject() {
		d.SetNumber("port", number)
	} else if d.number() != number {
		d.Replace(strconv.Itoa(number))
	}
}

func (a *app) definitions(key string) []definition {
	var definitions []definition
	for _, item := range a.node.Get(key).Items() {
		definitions = append(definitions, definition{item})
	}
	return definitions
}

// readDefinitions reads the ports of an app on the host network.
func (a *app) readDefinitions() {
	for _, mappings := range a.mappingLists() {
		if len(mappings.Items()) > 0 {
			a.draft.Notef(mappings.At(), "the port mappings of %s are left out, because Marathon ignores them on a host network", a.Name)
		}
	}
	switch {
	case a.node.Get("portDefinitions").Exists():
		definitions := a.definitions("portDefinitions")
		numbers := make([]int, len(definitions))
		for i, d := range definitions {
			numbers[i] = d.number()
		}
		repeats := a.repeats("ports", "portDefinitions", numbers)
		for i, d := range definitions {
			a.readDefinition(d, repeats[i])
		}
	case a.node.Get("ports").Exists():
		for _, d := range a.definitions("ports") {
			a.readDefinition(d, nil)
		}
	default:
		a.addDefinition(&manifest.Port{At: a.node.At(), Name: defaultPortName, Protocols: ports.TCP}, func(int) {
			a.node.Set("portDefinitions", `[{ "name": "`+defaultPortName+`", "port": 0 }]`)
		})
	}
}

func (a *app) readDefinition(d definition, repeats []definition) {
	port := &manifest.Port{At: d.At(), Number: d.number(), Protocols: ports.TCP}
	if d.IsObject() {
		d.CheckSpelling("port", "name", "protocol", "labels")
		noteVirtualAddresses(a.draft, d.Node)
		port.Name, port.Protocols = d.Value("name").String(), d.Value("protocol").Protocols()
		for _, key := range []string{"hostPort", "containerPort", "servicePort"} {
			if stray := d.Get(key); stray.Exists() {
				a.draft.Notef(stray.At(), "%s is left out, because Marathon ignores it in a port definition", key)
			}
		}
	}
	a.addDefinition(port, func(number int) { writeAll(append(repeats, d), number) })
}

// addDefinition adds a port that has one number: its service port, which
// "requirePorts" makes its host port too.
func (a *app) addDefinition(port *manifest.Port, write func(int)) {
	if a.node.Value("requirePorts").Bool(false) {
		port.Host, port.Write = port.Number, write
		a.add(port, port.Number, nil, `"requirePorts" makes it the host port; set it apart with a HAPROXY_{n}_PORT label`)
		return
	}
	a.add(port, port.Number, write, `on a host network "port" is the service port; set "requirePorts" to make it the host port`)
}

// repeats returns, for each of some numbers, the item of an older list that
// says the same and has to be kept in step. It notes a list that says otherwise.
func (a *app) repeats(key, winner string, numbers []int) [][]definition {
	repeats, older := make([][]definition, len(numbers)), a.definitions(key)
	if len(older) > 0 && !slices.EqualFunc(older, numbers, func(d definition, number int) bool { return d.number() == number }) {
		a.draft.Notef(a.node.Get(key).At(), "%q disagrees with %q in %s; %[2]q is read", key, winner, a.Name)
		return repeats
	}
	for i, d := range older {
		repeats[i] = []definition{d}
	}
	return repeats
}

func writeAll(definitions []definition, number int) {
	for _, d := range definitions {
		d.write(number)
	}
}
