package testbed

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"sync/atomic"
	"testing"
	"time"
)

// HealthPath is where a Backend answers health checks. It has characters that
// a configuration file has to quote.
const HealthPath = "/it's/healthy?a=$b"

const askTimeout = 10 * time.Second

// Subnet is 254 loopback addresses, on which a test may use any port.
type Subnet string

// NewSubnet returns a subnet that other tests are very unlikely to have.
func NewSubnet(t testing.TB) Subnet {
	t.Helper()
	subnet := Subnet(fmt.Sprintf("127.%d.%d.", 1+rand.IntN(254), rand.IntN(256)))
	listener, err := net.Listen("tcp", Address(subnet.Host(1), 0))
	if err != nil {
		Skip(t, "this system does not answer on all of 127.0.0.0/8: %v", err)
	}
	defer listener.Close()
	return subnet
}

// Host returns the subnet's nth address.
func (s Subnet) Host(n int) string { return string(s) + strconv.Itoa(n) }

// Address joins a host and a port.
func Address(host string, port int) string { return net.JoinHostPort(host, strconv.Itoa(port)) }

// Backend is an HTTP server that answers with its own address.
type Backend struct {
	// Sick makes HealthPath fail, and nothing else.
	Sick atomic.Bool
}

// StartBackend serves HTTP on an address until the test ends.
func StartBackend(t testing.TB, address string) *Backend {
	t.Helper()
	return startBackend(t, address, (*httptest.Server).Start)
}

// StartTLSBackend is StartBackend with a self-signed certificate.
func StartTLSBackend(t testing.TB, address string) *Backend {
	t.Helper()
	return startBackend(t, address, (*httptest.Server).StartTLS)
}

func startBackend(t testing.TB, address string, start func(*httptest.Server)) *Backend {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	backend := &Backend{}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.RequestURI == HealthPath && backend.Sick.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, address) // The client notices a lost reply.
	})}}
	start(server)
	t.Cleanup(server.Close)
	return backend
}

// StartUDPBackend answers each datagram with its own address, until the test ends.
func StartUDPBackend(t testing.TB, address string) {
	t.Helper()
	socket, err := net.ListenPacket("udp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	go func() {
		for {
			_, client, err := socket.ReadFrom(make([]byte, 1))
			if err != nil {
				return
			}
			_, _ = socket.WriteTo([]byte(address), client) // The client notices a lost reply.
		}
	}()
}

// Ask sends one request, over "tcp" or "udp", from a client's IP address. It
// returns the address of the backend that answered.
func Ask(protocol, client, address string) (string, error) {
	from := netip.AddrPortFrom(netip.MustParseAddr(client), 0)
	if protocol == "udp" {
		return askUDP(net.Dialer{LocalAddr: net.UDPAddrFromAddrPort(from)}, address)
	}
	dialer := net.Dialer{LocalAddr: net.TCPAddrFromAddrPort(from)}
	web := http.Client{Timeout: askTimeout, Transport: &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true}}
	response, err := web.Get("http://" + address)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	return string(reply), err
}

func askUDP(dialer net.Dialer, address string) (string, error) {
	socket, err := dialer.Dial("udp", address)
	if err != nil {
		return "", err
	}
	defer socket.Close()
	if err := socket.SetDeadline(time.Now().Add(askTimeout)); err != nil {
		return "", err
	}
	if _, err := socket.Write([]byte{0}); err != nil {
		return "", err
	}
	reply := make([]byte, 512)
	length, err := socket.Read(reply)
	return string(reply[:length]), err
}
