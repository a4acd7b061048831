package kubernetes_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/portplan/terraform-provider-portplan/internal/manifest"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/kubernetes"
	"github.com/portplan/terraform-provider-portplan/internal/manifest/manifesttest"
)

// object returns an item of a YAML list. kind may begin with an API version.
func object(kind, metadata, rest string) string {
	version, name, versioned := strings.Cut(kind, " ")
	if !versioned {
		version, name = "v1", kind
	}
	return fmt.Sprintf("- {apiVersion: %s, kind: %s, metadata: {%s}, %s}\n", version, name, metadata, rest)
}

const mailPod = "template: {metadata: {labels: {app: mail}}, spec: {containers: [{ports: [{name: smtp, containerPort: 25}]}]}}"

// mail returns a workload of that name, with more of its spec.
func mail(kind, spec string) string {
	return object(kind, "name: mail", "spec: {"+mailPod+", "+spec+"}")
}

func front(metadata, selector string) string {
	return object("Service", metadata, "spec: {selector: {"+selector+"}, ports: [{name: in, port: 2525, targetPort: smtp}]}")
}

// outcome returns the error or warning of reading and planning a text, or else its notes and each Service's backends.
func outcome(reader manifest.Reader, text string) string {
	m, err := reader.Read(text)
	if err == nil {
		_, err = manifesttest.Plan(m)
	}
	if err != nil {
		return "fails: " + err.Error()
	}
	var backends []string
	for _, name := range slices.Sorted(maps.Keys(m.Services)) {
		backends = append(backends, m.Services[name].Apps...)
	}
	return fmt.Sprint("reaches ", backends, " notes ", m.Notes)
}

const (
	reachesMail = "reaches [default/mail] notes []"
	lacksLabel  = `The nearest is app "default/mail", which lacks the label`
)

func expect(t *testing.T, text, want string) {
	t.Helper()
	if got := outcome(kubernetes.Reader(), text); !strings.Contains(got, want) {
		t.Errorf("got %s\nwant %s\nfor\n%s", got, want, text)
	}
}

func TestSelectorsSeeTheLabelsThatControllersAdd(t *testing.T) {
	const podName, podIndex = "statefulset.kubernetes.io/pod-name: ", "apps.kubernetes.io/pod-index: "
	const rollout = "argoproj.io/v1alpha1 Rollout"
	cronJob := object("CronJob", "name: mail", "spec: {jobTemplate: {spec: {"+mailPod+"}}}")
	for _, c := range []struct{ workload, selector, want string }{
		{mail("StatefulSet", "replicas: 3"), podName + "mail-2", reachesMail},
		{mail("StatefulSet", "replicas: 3"), "app: mail, " + podIndex + "'0'", reachesMail},
		{mail("StatefulSet", ""), podName + "mail-7", reachesMail},
		{mail("StatefulSet", "replicas: 1, ordinals: {start: 5}"), podName + "mail-5", reachesMail},
		{mail("StatefulSet", ""), "controller-revision-hash: mail-5d4", reachesMail},
		{mail("DaemonSet", ""), "controller-revision-hash: 5d4, pod-template-generation: '2'", reachesMail},
		{mail("Deployment", ""), "app: mail, pod-template-hash: 5d4", reachesMail},
		{mail("Job", ""), "job-name: mail, batch.kubernetes.io/job-completion-index: '0'", reachesMail},
		{cronJob, "batch.kubernetes.io/job-name: mail-2901", reachesMail},
		{mail("apps.openshift.io/v1 DeploymentConfig", "selector: {}"), "deploymentconfig: mail", reachesMail},
		{mail(rollout, "selector: {}"), "app: mail, rollouts-pod-template-hash: 5d4", reachesMail},
		{mail(rollout, "selector: {}, strategy: {canary: {canaryMetadata: {labels: {role: new}}}}"), "app: mail, role: new", reachesMail},

		{mail("StatefulSet", "replicas: 3"), podName + "mail-3", lacksLabel},
		{mail("StatefulSet", "replicas: 1, ordinals: {start: 5}"), podIndex + "'0'", lacksLabel},
		{mail("StatefulSet", ""), podName + "post-0", lacksLabel},
		{mail("StatefulSet", ""), podName + "mail-old", lacksLabel},
		{mail("StatefulSet", ""), "app: post, " + podName + "mail-0", lacksLabel},
		{mail("Deployment", ""), podName + "mail-0", lacksLabel},
		{mail("Job", ""), "job-name: mail-2901", lacksLabel},
		{mail(rollout, "selector: {}"), "app: mail, role: new", lacksLabel},
	} {
		expect(t, c.workload+front("name: front", c.selector), c.want)
	}
}

func TestOnlyWhatMayMakePodsExcusesASelector(t *testing.T) {
	const excused = "reaches [] notes [line 3: the selector of default/front matches no workload in the text, and passes because "
	definition := func(kind string) string {
		return object("apiextensions.k8s.io/v1 CustomResourceDefinition", "name: x", "spec: {names: {kind: "+kind+"}}")
	}
	role := func(verb string) string {
		return object("rbac.authorization.k8s.io/v1 ClusterRole", "name: x", "rules: [{resources: [statefulsets], verbs: [get, "+verb+"]}]")
	}
	custom := func(kind string) string { return object(kind, "name: x", "spec: {}") }
	for beside, want := range map[string]string{
		custom("example.com/v1 MailCluster"): excused + "MailCluster default/x",
		definition("MailCluster"):            excused + "the operator",
		role("create"):                       excused + "the operator",

		role("list"):             lacksLabel,
		definition("PodMonitor"): lacksLabel,
		custom("monitoring.coreos.com/v1 ServiceMonitor"): lacksLabel,
		custom("configuration.konghq.com/v1 KongPlugin"):  lacksLabel,
		custom("linkerd.io/v1alpha2 ServiceProfile"):      lacksLabel,
		custom("cert-manager.io/v1 Certificate"):          lacksLabel,
		custom("route.openshift.io/v1 Route"):             lacksLabel,
		custom("gateway.networking.k8s.io/v1 HTTPRoute"):  lacksLabel,
		custom("autoscaling/v2 HorizontalPodAutoscaler"):  lacksLabel,
	} {
		expect(t, mail("Deployment", "")+beside+front("name: front", "app: post"), want)
	}
	two := custom("example.com/v1 MailCluster") + custom("example.com/v1 Queue")
	expect(t, mail("Deployment", "")+two+front("name: front", "app: post"), "because one of the text's custom resources may")
	expect(t, mail("Deployment", "")+definition("MailCluster")+front("name: mail", "app: post"), lacksLabel)
	expect(t, mail("Deployment", "")+front("name: dns, namespace: kube-system", "k8s-app: dns"), "because the cluster may make its pods")
}

func TestTheNearestWorkloadIsInTheServicesNamespace(t *testing.T) {
	inPost := object("Deployment", "name: mail, namespace: post", "spec: {"+mailPod+"}")
	service := front("name: mail, namespace: shop", "app: mails")
	expect(t, inPost+service, "passes because the text has no workload in its namespace")
	expect(t, inPost+object("Pod", "name: x, namespace: shop", "spec: {containers: [{}]}")+service, `The nearest is app "shop/x"`)
	expect(t, mail("Deployment", "")+service, lacksLabel)
	expect(t, inPost+front("name: mail", "app: mails"), `The nearest is app "post/mail"`)
}

func TestHooksAndPatternsAreNoBackends(t *testing.T) {
	const pod = "spec: {containers: [{}]}"
	service := front("name: front", "app: mail")
	for _, beside := range []string{
		object("Pod", "name: x, labels: {app: mail}, annotations: {helm.sh/hook: test-success}", pod),
		object("Job", "name: x, annotations: {helm.sh/hook: pre-upgrade}", "spec: {"+mailPod+"}"),
		object("Job", "name: x, annotations: {argocd.argoproj.io/hook: PreSync}", "spec: {"+mailPod+"}"),
		object("Pod", "name: x, labels: {app: mail}", pod+", status: {phase: Succeeded}"),
		object("argoproj.io/v1alpha1 AnalysisTemplate", "name: x", "spec: {job: {"+mailPod+"}}"),
	} {
		expect(t, mail("Deployment", "")+beside+service, reachesMail)
	}
	expect(t, object("Deployment", "name: mail, annotations: {helm.sh/hook: pre-install}", "spec: {"+mailPod+"}")+service, reachesMail)
	expect(t, mail("Deployment", "")+object("Pod", "name: x, labels: {app: mail}", pod)+service, "App left out of a service port")
}

func TestWorkloadsOfOneNameAreToldApart(t *testing.T) {
	fleet := object("example.com/v1 Fleet", "name: mail", "spec: {leader: {"+mailPod+"}, workers: {"+mailPod+"}}")
	m, err := kubernetes.Reader().Read(fleet + mail("Deployment", ""))
	got, want := slices.Sorted(maps.Keys(m.Apps)), []string{"default/mail", "default/mail/fleet", "default/mail/fleet-2"}
	if !slices.Equal(got, want) || err != nil {
		t.Errorf("the apps are %q, %v; want %q", got, err, want)
	}
}

func TestNamespaces(t *testing.T) {
	const option = `only one of them names a namespace; pass { namespace = "post" }`
	inPost := object("Deployment", "name: mail, namespace: post", "spec: {"+mailPod+"}")
	for _, text := range []string{inPost + front("name: front", "app: mail"), mail("Deployment", "") + front("name: front, namespace: post", "app: mail")} {
		expect(t, text, option)
		if got := outcome(kubernetes.ReaderIn("post"), text); got != "reaches [post/mail] notes []" {
			t.Errorf("with the namespace, it %s", got)
		}
	}

	apart := inPost + front("name: front, namespace: shop", "app: mail")
	expect(t, apart, "Selector matches no app")
	if m, _ := kubernetes.Reader().Read(apart); len(m.Notes) != 1 || !strings.Contains(m.Notes[0], "matches post/mail, but a Service sees only its own namespace") {
		t.Errorf("the notes are %q", m.Notes)
	}
}

func TestRoutesLeadToPortsThatTheirServicesHave(t *testing.T) {
	const passes, fails = "reaches [] notes []", "fails: line 2: this route leads to port"
	ingress := func(backend string) string {
		return object("networking.k8s.io/v1 Ingress", "name: x", "spec: {rules: [{http: {paths: [{backend: {"+backend+"}}]}}]}")
	}
	route := func(rule string) string {
		return object("gateway.networking.k8s.io/v1 HTTPRoute", "name: x", "spec: {parentRefs: [{name: front, port: 1}], rules: [{"+rule+"}]}")
	}
	for text, want := range map[string]string{
		ingress("service: {name: front, port: {number: 2525}}"):                   passes,
		ingress("service: {name: front, port: {name: in}}"):                       passes,
		ingress("service: {name: front, port: {name: use-annotation}}"):           passes,
		ingress("service: {name: other, port: {number: 1}}"):                      passes,
		ingress("serviceName: front, servicePort: 2525"):                          passes,
		route("backendRefs: [{name: front, port: 2525}]"):                         passes,
		route("backendRefs: [{name: front, port: 1, namespace: other}]"):          passes,
		route("backendRefs: [{name: front, port: 1, kind: ServiceImport}]"):       passes,
		route("backendRefs: [{name: front, port: 1, group: example.com}]"):        passes,
		ingress("service: {name: front, port: {number: 25}}"):                     fails,
		ingress("service: {name: front, port: {name: smtp}}"):                     fails,
		ingress("serviceName: front, servicePort: smtp"):                          fails,
		route("backendRefs: [{name: front, port: 25}]"):                           fails,
		route("filters: [{requestMirror: {backendRef: {name: front, port: 1}}}]"): fails,
	} {
		expect(t, front("name: front", "app: mail")+text, want)
	}
	expect(t, object("Service", "name: front", "spec: {type: ExternalName}")+ingress("serviceName: front, servicePort: 1"), passes)
}

func TestReadinessIsTheOnlyCheckOfAPodThatHasIt(t *testing.T) {
	const liveness, startup = "livenessProbe: {grpc: {port: 1}}", "startupProbe: {tcpSocket: {port: 1}}"
	for containers, want := range map[string][]string{
		"{" + liveness + ", " + startup + ", readinessProbe: {httpGet: {port: 2}}}":    {"readiness"},
		"{name: a, " + liveness + "}, {name: b, readinessProbe: {httpGet: {port: 2}}}": {"b-readiness"},
		"{" + liveness + ", readinessProbe: {exec: {command: [ls]}}}":                  nil,
		"{" + liveness + ", " + startup + "}":                                          {"liveness", "startup"},
	} {
		m, err := kubernetes.Reader().Read(pod("{containers: [" + containers + "]}"))
		if got := slices.Sorted(maps.Keys(m.Apps["default/a"].Checks)); !slices.Equal(got, want) || err != nil {
			t.Errorf("%s: the checks are %q, %v; want %q", containers, got, err, want)
		}
	}
}

func TestAHealthCheckNodePortRaisesNoWarning(t *testing.T) {
	for _, protocol := range []string{"TCP", "UDP"} {
		expect(t, object("Pod", "name: mail, labels: {app: mail}", "spec: {containers: [{ports: [{name: p, containerPort: 25, protocol: "+protocol+"}]}]}")+
			object("Service", "name: front", "spec: {type: LoadBalancer, externalTrafficPolicy: Local, selector: {app: mail}, ports: [{port: 1, targetPort: p, protocol: "+protocol+"}]}"),
			"reaches [default/mail default/mail] notes []")
	}
}

// A cluster holds what a plan would refuse, and its reply has to read all the same.
func TestAClustersReplyReads(t *testing.T) {
	m, err := kubernetes.Reader().Read(`{"apiVersion": "v1", "kind": "List", "metadata": {"resourceVersion": ""}, "items": [
{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "idle", "namespace": "a", "uid": "1"},
 "spec": {"type": "NodePort", "selector": {"app": "agent"}, "ports": [{"port": 80, "targetPort": "gone", "nodePort": 30080}]}, "status": {"loadBalancer": {}}},
{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "agent-x", "generateName": "agent-", "namespace": "b", "uid": "2", "labels": {"app": "agent"}},
 "spec": {"containers": [{"ports": [{"containerPort": 91, "hostPort": 9100}], "livenessProbe": {"httpGet": {"port": "gone"}}}]}, "status": {"phase": "Running"}},
{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "evicted", "namespace": "b", "uid": "3"},
 "spec": {"containers": [{"ports": [{"containerPort": 91, "hostPort": 9200}]}]}, "status": {"phase": "Failed"}}]}`)
	const want = `app b/agent-x container pooled
  port tcp-91: container_port=91 host_port=9100
service a/idle [] app=agent
  port tcp-80: port=80 target=gone
service a/idle/nodeport [] app=agent pooled
  port tcp-80: port=30080 target=gone
`
	if got := manifesttest.Describe(m); got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
