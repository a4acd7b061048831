package kubernetes_test

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/kubernetes"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/manifesttest"
)

func service(spec string) string { return "kind: Service\nmetadata: {name: a}\nspec: " + spec + "\n" }

func pod(spec string) string { return "kind: Pod\nmetadata: {name: a}\nspec: " + spec + "\n" }

func aliasBomb() string {
	lines := []string{"kind: ConfigMap", "a0: &a0 [x]"}
	for i := range 30 {
		lines = append(lines, fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]", i+1, i))
	}
	return strings.Join(lines, "\n")
}

var refusals = map[string]string{
	"line 1: the text is empty":                          "---\n# Nothing.\n---\n",
	"line 3: invalid YAML: mapping values":               "kind: Pod\nspec: a\n  b: c\n",
	"line 2: invalid YAML: could not find expected ':'":  "kind: Pod\nspec\nmetadata: {}\n",
	"line 2: invalid YAML: control characters":           "kind: Pod\nspec: \x00\n",
	"line 2: invalid JSON":                               "{\"kind\": \"Pod\"\n\"spec\": {}}",
	"line 3: `{{ .Values.port }}` is part":               service("{ports: [{port: {{ .Values.port }}}]}"),
	"line 2: `{{- if .Values.on }}` is part":             "kind: Pod\n{{- if .Values.on }}\nspec: {}\n{{- end }}\n",
	"line 1: `{{- if .Values.all }}` is part":            "{{- if .Values.all }}\nkind: Pod\n{{- end }}\n",
	"line 3: `${PORT}` is part":                          service("{ports: [{port: 80, targetPort: '${PORT}'}]}"),
	"line 2: `$NAME` is part":                            "kind: Pod\nmetadata: {name: $NAME}\n",
	"use from_marathon":                                  `{"id": "a", "cmd": "true"}`,
	"line 1: this is an ECS task definition":             `{"family": "a", "containerDefinitions": [{"portMappings": []}]}`,
	`has no "kind", so it is not`:                        `[{"name": "a", "portMappings": []}]`,
	"use from_nomad":                                     "job \"a\" {\n  group \"b\" {}\n}\n",
	`line 5: this object has no "kind"`:                  pod("{}") + "---\nreplicas: 2\n",
	`kind is "Deployment."`:                              "kind: Deployment.\n",
	"indent with spaces, not tabs":                       "kind: Pod\nspec:\n\tcontainers: []\n",
	"replace the no-break space":                         "apiVersion:\u00a0v1\nkind: Pod\n",
	"remove the Markdown code fence":                     "```yaml\nkind: Pod\n```\n",
	"a headless Service has no node ports":               service("{type: NodePort, clusterIP: None, ports: [{port: 80}]}"),
	"this pod has no metadata.name":                      "kind: Pod\n",
	`line 6: "default/a" is already defined on line 2`:   pod("{}") + "---\n" + pod("{}"),
	"this port has no containerPort":                     pod("{containers: [{ports: [{hostPort: 80}]}]}"),
	"hostPort 81 must equal containerPort 80":            pod("{hostNetwork: true, containers: [{ports: [{containerPort: 80, hostPort: 81}]}]}"),
	`this probe needs port "http", which its container`:  pod("{containers: [{livenessProbe: {tcpSocket: {port: http}}}, {ports: [{name: http, containerPort: 80}]}]}"),
	`"nodeport" is not a setting here; write "nodePort"`: service("{ports: [{port: 80, nodeport: 30080}]}"),
	`this Service port has no "port"`:                    service("{ports: [{targetPort: 80}]}"),
	"an item of ports is a single value; give an object": service("{ports: [80]}"),
	`protocol is "HTTP"; give one of "TCP", "UDP"`:       service("{ports: [{port: 80, protocol: HTTP}]}"),
	`type is "Node"; give one of`:                        service("{type: Node}"),
	"a Service of type ClusterIP has no node ports":      service("{ports: [{port: 80, nodePort: 30080}]}"),
	"healthCheckNodePort needs type LoadBalancer":        service("{healthCheckNodePort: 30080}"),
	"the aliases expand to more than the limit":          aliasBomb(),
	"the alias *a is inside the value":                   "kind: Pod\nspec: &a [*a]\n",
	"line 1: the nesting is deeper":                      strings.Repeat("- ", 1000) + "a",
	"line 2: the nesting is deeper":                      "kind: Pod\nspec: " + strings.Repeat("[", 1<<20),
}

func TestReadAndWrite(t *testing.T) { manifesttest.Run(t, kubernetes.Reader(), cases) }

func TestRefusals(t *testing.T) { manifesttest.Refuses(t, kubernetes.Reader(), refusals) }

func FuzzKubernetes(f *testing.F) { manifesttest.Fuzz(f, kubernetes.Reader(), cases, refusals) }

func BenchmarkKubernetes(b *testing.B) {
	manifesttest.Benchmark(b, kubernetes.Reader(), strings.ReplaceAll(shop, "web", "NAME")+"---\n")
}

func TestEveryKindOfWorkloadIsRead(t *testing.T) {
	const template = "{metadata: {labels: {a: b}}, spec: {containers: [{ports: [{containerPort: 80}]}]}}"
	for kind, spec := range map[string]string{
		"apps/v1 Deployment": "{template: %s}", "extensions/v1beta1 DaemonSet": "{template: %s}",
		"apps/v1beta2 StatefulSet": "{template: %s}", "apps/v1 ReplicaSet": "{template: %s}",
		"v1 ReplicationController": "{template: %s}", "batch/v1 Job": "{template: %s}",
		"argoproj.io/v1alpha1 Rollout": "{template: %s}", "keda.sh/v1alpha1 ScaledJob": "{jobTargetRef: {template: %s}}",
		"example.com/v1 Fleet":  "{groups: [{podTemplate: %s}]}",
		"batch/v1beta1 CronJob": "{jobTemplate: {spec: {template: %s}}}",
	} {
		version, name, _ := strings.Cut(kind, " ")
		m, err := kubernetes.Reader().Read(fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: a}\nspec: "+spec, version, name, template))
		if app := m.Apps["default/a"]; err != nil || app.Ports["tcp-80"] == nil || app.Labels["a"] != "b" {
			t.Errorf("%s reads as %v, %v", kind, app, err)
		}
	}
}

func TestASelectorThatMatchesNothingFailsThePlanNamingTheNearest(t *testing.T) {
	const pods = `
- {kind: Pod, metadata: {name: db, labels: {app: db}}}
- {kind: Pod, metadata: {name: front, labels: {app: web, tier: a}}}
- {kind: Pod, metadata: {name: cache, namespace: other, labels: {app: cache}}}
- {kind: Service, metadata: {name: a}, spec: {selector: %s}}`
	for selector, phrase := range map[string]string{
		"{app: web, tier: b}": `app "default/front", which lacks the label tier = "b"`,
		"{app: webb}":         `app "default/front", which lacks the label app = "webb"`,
	} {
		m, err := kubernetes.Reader().Read(fmt.Sprintf(pods, selector))
		if err == nil {
			_, err = manifesttest.Plan(m)
		}
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: the error is %v, want %q", selector, err, phrase)
		}
	}
}

func TestOtherNumbersAreWrittenWithoutMovingTheTarget(t *testing.T) {
	text := service("{ports: [{name: a, port: 80}]}") + "---\n" + pod("{containers: [{ports: [{name: a, containerPort: 80}]}]}")
	want := service("{ports: [{name: a, port: 81, targetPort: 80}]}") + "---\n" + pod("{containers: [{ports: [{name: a, containerPort: 80, hostPort: 82}]}]}")
	got, err := kubernetes.Reader().Write(text, manifest.Allocation{
		ServicePorts: manifest.Numbers{"default/a": {"a": 81}},
		HostPorts:    manifest.Numbers{"default/a": {"a": 82}},
	})
	if got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestNumbersAreRefusedOnlyIfNoneIsForAPortThatWaits(t *testing.T) {
	const (
		open   = "{type: NodePort, ports: [{name: a, port: 80}, {name: b, port: 81}]}"
		pinned = "{type: NodePort, ports: [{name: a, port: 80, nodePort: 30001}]}"
	)
	for _, c := range []struct {
		spec    string
		given   map[string]int
		refused bool
	}{
		{open, map[string]int{"other": 30000}, true},
		{open, map[string]int{"other": 30000, "a": 30001}, false},
		{open, map[string]int{}, false},
		{pinned, map[string]int{"other": 30000}, false},
	} {
		_, err := kubernetes.Reader().Write(service(c.spec), manifest.Allocation{ServicePorts: manifest.Numbers{"default/a/nodeport": c.given}})
		if (err != nil) != c.refused {
			t.Errorf("%v for %s: the error is %v", c.given, c.spec, err)
		}
	}
}

func TestRareFormsOfYAMLAreRefusedRatherThanCorrupted(t *testing.T) {
	for _, entry := range []string{"- {port: 80, nodePort}", "- ? port\n    : 80", "  [port: 80]"} {
		text := service("\n  type: NodePort\n  ports:\n  " + entry)
		_, err := kubernetes.Reader().Write(text, manifest.Allocation{ServicePorts: manifest.Numbers{"default/a/nodeport": {"tcp-80": 30000}}})
		if err == nil || !strings.Contains(err.Error(), "in this form") {
			t.Errorf("%s: the error is %v", entry, err)
		}
	}
}

func TestEveryNodePortEndsPinned(t *testing.T) {
	styles := []yaml.Style{0, yaml.FlowStyle, yaml.DoubleQuotedStyle, yaml.SingleQuotedStyle}
	rapid.Check(t, func(t *rapid.T) {
		entries := make([]map[string]any, rapid.IntRange(1, 4).Draw(t, "ports"))
		for i := range entries {
			entries[i] = map[string]any{
				"name": fmt.Sprint("p", i), "port": 80 + i/2, "protocol": []string{"TCP", "UDP"}[i%2],
				"x-note": rapid.SampledFrom([]string{"é", "two words", "two\nlines"}).Draw(t, "note"),
			}
			if value := rapid.SampledFrom([]any{"omit", 0, 32000 + i}).Draw(t, "node port"); value != "omit" {
				entries[i]["nodePort"] = value
			}
		}
		var root yaml.Node
		err := root.Encode(map[string]any{"kind": "Service", "metadata": map[string]any{"name": "a"}, "spec": map[string]any{"type": "NodePort", "ports": entries}})
		for pending := []*yaml.Node{&root}; len(pending) > 0; pending = append(pending[1:], pending[0].Content...) {
			pending[0].Style = rapid.SampledFrom(styles).Draw(t, "style")
		}
		text, dumpErr := yaml.Dump(&root, yaml.WithIndent(rapid.IntRange(2, 4).Draw(t, "indent")))
		if err != nil || dumpErr != nil {
			t.Fatal(err, dumpErr)
		}
		m, written := manifesttest.RoundTrip(t, kubernetes.Reader(), string(text))
		manifesttest.ExpectPinned(t, kubernetes.Reader(), m, written)
	})
}
