package testbed

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

// Kubernetes is a running API server. It allocates node ports, but runs no pods.
type Kubernetes struct {
	// Host is the server's URL.
	Host string
	// Token is an administrator's bearer token.
	Token string
	// CAFile is the path of the PEM certificates that vouch for the server.
	CAFile string
}

// StartKubernetes runs kube-apiserver and its etcd until the test ends.
func StartKubernetes(t testing.TB) Kubernetes {
	t.Helper()
	program, etcd := Program(t, "kube-apiserver"), startEtcd(t)
	dir, port := t.TempDir(), strconv.Itoa(FreePort(t))
	cluster := Kubernetes{
		Host:   "https://127.0.0.1:" + port,
		Token:  rand.Text(),
		CAFile: filepath.Join(dir, "apiserver.crt"), // The server writes it.
	}

	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	keyPEM := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	keyFile, tokenFile := filepath.Join(dir, "accounts.key"), filepath.Join(dir, "tokens.csv")
	if err := errors.Join(
		os.WriteFile(keyFile, keyPEM, 0o600),
		os.WriteFile(tokenFile, []byte(cluster.Token+",admin,admin,system:masters\n"), 0o600),
	); err != nil {
		t.Fatal(err)
	}

	Serve(t, exec.Command(program,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port,
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
		"--etcd-servers="+etcd, "--cert-dir="+dir, "--token-auth-file="+tokenFile,
		"--service-account-issuer="+cluster.Host,
		"--service-account-key-file="+keyFile, "--service-account-signing-key-file="+keyFile,
	), func() error {
		// The default namespace is made after the server reports itself ready.
		return errors.Join(
			cluster.Request(http.MethodGet, "/readyz", "", nil),
			cluster.Request(http.MethodGet, "/api/v1/namespaces/default", "", nil),
		)
	})
	return cluster
}

// Request sends a YAML or JSON body, which may be empty, as the administrator.
// It decodes the reply unless into is nil.
func (k Kubernetes) Request(method, path, body string, into any) error {
	client, err := k.client()
	if err != nil {
		return err
	}
	header := http.Header{"Authorization": {"Bearer " + k.Token}}
	if body != "" {
		header.Set("Content-Type", "application/yaml")
	}
	return exchange(client, method, k.Host+path, header, body, into)
}

// client trusts the server's certificate.
func (k Kubernetes) client() (*http.Client, error) {
	authorities, err := os.ReadFile(k.CAFile)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authorities)
	return &http.Client{Transport: &http.Transport{
		TLSClientConfig:   &tls.Config{RootCAs: roots},
		DisableKeepAlives: true,
	}}, nil
}

// startEtcd runs etcd until the test ends, and returns its URL.
func startEtcd(t testing.TB) string {
	t.Helper()
	clients := fmt.Sprintf("http://127.0.0.1:%d", FreePort(t))
	peers := fmt.Sprintf("http://127.0.0.1:%d", FreePort(t))
	Serve(t, exec.Command(Program(t, "etcd"),
		"--data-dir="+t.TempDir(), "--unsafe-no-fsync",
		"--listen-client-urls="+clients, "--advertise-client-urls="+clients,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers,
	), func() error {
		return exchange(http.DefaultClient, http.MethodGet, clients+"/health", nil, "", nil)
	})
	return clients
}
