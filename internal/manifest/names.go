package manifest

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/portplan/terraform-provider-portplan/internal/input"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/source"
	"github.com/portplan/terraform-provider-portplan/internal/ports"
	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// What names may hold beside letters and digits.
const (
	keyPunctuation   = "._-"
	ownerPunctuation = "._-/"
)

// What the resources add to a key to name a sidecar's port and an exposed check's.
const (
	proxySuffix    = "-proxy"
	listenerSuffix = "-check"
)

// NumberedName returns the key of an unnamed port, such as "tcp-80".
func NumberedName(protocols ports.Protocols, number int) string {
	return strings.ReplaceAll(protocols.String(), ",", "-") + "-" + strconv.Itoa(number)
}

// validName returns a name with other scripts' letters spelt by their code
// points, and a hyphen for each run of anything else that it may not hold.
func validName(file *source.File, at int, written, punctuation string) string {
	if input.IsName(written, punctuation) {
		return written
	}
	var words strings.Builder
	for _, r := range written {
		switch {
		case input.IsAlphanumeric(r), strings.ContainsRune(punctuation, r):
			words.WriteRune(r)
		case unicode.IsLetter(r), unicode.IsDigit(r):
			fmt.Fprintf(&words, "u%04x", r)
		default:
			words.WriteByte(' ')
		}
	}
	name := strings.Join(strings.Fields(words.String()), "-")
	if !input.IsName(name, punctuation) || source.HasPlaceholder(written) {
		file.Malformed(at, written, "%s cannot serve as a name; use 1 to %d letters, digits and %q",
			problem.Quote(written), input.MaxNameLength, punctuation)
	}
	return name
}

// keys hands out keys that differ even as environment variables.
type keys struct {
	file *source.File
	// uses counts the requests for each variable, so that a run of equal names
	// costs no search.
	uses map[string]int
}

func newKeys(file *source.File) keys { return keys{file, map[string]int{}} }

var variableSpelling = strings.NewReplacer("-", "_", ".", "_")

func variable(key string) string { return variableSpelling.Replace(strings.ToUpper(key)) }

// take returns a free key close to a name. It takes the key with the suffix too.
func (k keys) take(at int, written, suffix string) string {
	name := validName(k.file, at, written, keyPunctuation)
	key := name
	for k.uses[variable(key)] > 0 || k.uses[variable(key+suffix)] > 0 {
		k.uses[variable(name)]++
		key = fmt.Sprintf("%s-%d", name, max(k.uses[variable(name)], 2))
	}
	k.uses[variable(key)], k.uses[variable(key+suffix)] = 1, 1
	return key
}

// assignKeys names an app's ports and checks. A proxy's ports come first,
// because the resources dictate their names, and then the manifest's own names.
func (a *AppDraft) assignKeys() {
	portKeys, checkKeys := newKeys(a.file), newKeys(a.file)
	meshed := false
	for index, port := range a.ports {
		if port.Sidecar {
			meshed = true
			port.key = portKeys.take(port.At, port.preferredKey(index), proxySuffix)
		}
		if port.Proxy != nil {
			port.Proxy.key = port.key + proxySuffix
		}
	}
	for _, check := range a.checks {
		check.key = checkKeys.take(check.At, check.Name, "")
		for meshed && portKeys.take(check.At, check.key+listenerSuffix, "") != check.key+listenerSuffix {
			check.key = checkKeys.take(check.At, check.Name, "")
		}
		if check.Listener != nil {
			check.Listener.key = check.key + listenerSuffix
		}
	}
	for _, named := range []bool{true, false} {
		for index, port := range a.ports {
			if port.key == "" && (port.Name != "") == named {
				port.key = portKeys.take(port.At, port.preferredKey(index), "")
			}
			if named && port.Name != "" && port.Name != port.key {
				a.file.Notef(port.At, "port %s of %s is named %q here", problem.Quote(port.Name), a.Name, port.key)
			}
		}
	}
}

func (p *Port) preferredKey(index int) string {
	switch {
	case p.Name != "":
		return p.Name
	case p.Number != 0:
		return NumberedName(p.Protocols, p.Number)
	}
	return strconv.Itoa(index)
}
