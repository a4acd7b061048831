package kubernetes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/manifest/document"
)

// passiveKind matches the custom resources that watch, secure, route to or configure pods, and make none.
var passiveKind = regexp.MustCompile(`(?i)(monitor|monitoring|rule|probe|dashboard|telemetry|certificate|issuer|secret|secretstore|authentication|policy|grant|` +
	`route(r|tcp|udp)?|ingress|gateway|virtual(service|server|node)|httpproxy|mapping|middleware|filter|entry|split|` +
	`config|configuration|template|class|binding|constraints|scaledobject|autoscaler|serviceprofile|^kong\w*(plugin|consumer))$`)

// readBuiltIn reads a built-in workload, or the signs that the text installs an operator.
func (c *cluster) readBuiltIn(o object) {
	switch {
	case o.custom:
	case o.kind == "pod":
		c.readWorkload(o, o.Node, 0)
	case o.kind == "customresourcedefinition" && !passiveKind.MatchString(o.Value("spec", "names", "kind").String()),
		strings.HasSuffix(o.kind, "role") && slices.ContainsFunc(o.Get("rules").Items(), allowsMakingPods):
		c.installsOperator = true
	default:
		if template := cmp.Or(o.Get("spec", "template"), o.Get("spec", "jobTemplate", "spec", "template")); template.Exists() {
			c.readWorkload(o, template, 0)
		}
	}
}

func allowsMakingPods(rule *document.Node) bool {
	lists := func(key string, words ...string) bool {
		return slices.ContainsFunc(rule.Get(key).Texts(), func(word string) bool { return slices.Contains(words, word) })
	}
	return lists("verbs", "create", "*") && lists("resources", "pods", "deployments", "statefulsets", "daemonsets")
}

// readCustom reads each pod template of a custom resource as a workload.
func (c *cluster) readCustom(o object) {
	if !o.custom || strings.HasSuffix(o.kind, "template") || strings.HasSuffix(o.kind, "policy") { // Those hold patterns, which do not run.
		return
	}
	var templates, labelSets []*document.Node
	var fixed *document.Node
	for node := range o.Get("spec").All() {
		switch parent := node.Parent(); {
		case node.Key() == "containers" && node.IsList() && parent.Key() == "spec" && strings.Contains(strings.ToLower(parent.Parent().Key()), "template"):
			templates = append(templates, parent.Parent())
		case node.Key() == "labels" && node.IsObject() && strings.HasSuffix(strings.ToLower(parent.Key()), "metadata"):
			labelSets = append(labelSets, node)
		case (node.Key() == "hostPort" || node.Key() == "nodePort") && !node.IsObject() && !node.IsList() && node.Scalar().String() != "0":
			fixed = cmp.Or(fixed, node)
		}
	}
	if len(templates) != 1 {
		labelSets = nil // There is no telling whose they are.
	}
	for i, template := range templates {
		c.readWorkload(o, template, i, labelSets...)
	}
	if len(templates) == 0 && fixed.Exists() {
		c.Notef(fixed.At(), "the ports of %s are left out, because it has no pod template; exclude them from the pool", o.id())
	}
	// A workload with a selector, such as a Rollout, shows its pods' labels. An operator adds its own.
	if showsLabels := len(templates) > 0 && o.Get("spec", "selector").Exists(); !showsLabels && !passiveKind.MatchString(o.kind) {
		c.podMakers = append(c.podMakers, o.Value("kind").String()+" "+o.id())
	}
}

// podMaker tells what may make pods in a namespace that the text does not show, if anything
// may. Only an operator knows which labels it gives, so of several resources none is named.
func (c *cluster) podMaker(namespace string) string {
	switch {
	case namespace == namespaceSystem:
		return "the cluster"
	case len(c.podMakers) > 1:
		return "one of the text's custom resources"
	case len(c.podMakers) == 1:
		return c.podMakers[0]
	case c.installsOperator:
		return "the operator that the text installs"
	}
	return ""
}
