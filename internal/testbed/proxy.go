package testbed

import (
	"io"
	"math/rand/v2"
	"net"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Fault is what a Proxy does to one request. The zero Fault passes it on.
type Fault struct {
	// Delay holds the request back.
	Delay time.Duration
	// DropRequest hangs up, and the server never sees the request.
	DropRequest bool
	// DropReply hangs up once the server has acted.
	DropReply bool
	// Late hangs up at once, and delivers the request after Delay all the same.
	Late bool
}

// Faults picks the fault for each request. A Proxy makes one call at a time.
type Faults func(isWrite bool) Fault

// Always gives every request the same fault.
func Always(fault Fault) Faults { return func(bool) Fault { return fault } }

// RandomFaults spoils about one request in every so many, in any of the ways.
func RandomFaults(seed uint64, every int) Faults {
	random := rand.New(rand.NewPCG(seed, 0))
	return func(bool) Fault {
		delay := time.Duration(random.IntN(50)) * time.Millisecond
		faults := []Fault{{Delay: delay}, {DropRequest: true}, {DropReply: true}, {Late: true, Delay: delay}}
		if random.IntN(every) != 0 {
			return Fault{}
		}
		return faults[random.IntN(len(faults))]
	}
}

// Proxy stands before a Store on loopback, and counts and spoils its requests.
// A request is all that a client sends before the server answers.
type Proxy struct {
	server   string
	listener net.Listener
	// handshake is how long a new connection takes.
	handshake time.Duration

	mutex            sync.Mutex
	faults           Faults
	requests, writes int
	// answered is the longest chain of answered requests, each sent after the answer to the last.
	answered, counted int
}

// NewProxy runs a proxy, with no faults yet, until the test ends.
func (s *Store) NewProxy(t testing.TB) *Proxy {
	t.Helper()
	return s.NewDistantProxy(t, 0)
}

// NewDistantProxy runs a proxy that makes the store seem a round trip away:
// each request, and each new connection, takes that much longer.
func (s *Store) NewDistantProxy(t testing.TB, roundTrip time.Duration) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", loopback(FreePort(t))) // After Stop, no other test may get the port.
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{server: s.Address, listener: listener, handshake: roundTrip, faults: Always(Fault{Delay: roundTrip})}
	t.Cleanup(p.Stop)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.relay(t.Context().Done(), client)
		}
	}()
	return p
}

// Stop refuses new connections, as a server that is down does.
func (p *Proxy) Stop() { p.listener.Close() }

// Route returns a ledger's environment with the proxy in place of the server.
func (p *Proxy) Route(env []string) []string {
	return reroute(env, p.server, p.listener.Addr().String())
}

// Inject sets the faults for requests from now on.
func (p *Proxy) Inject(faults Faults) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.faults = faults
}

// Count returns the requests since the last call, and how many of them were writes.
func (p *Proxy) Count() (requests, writes int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	requests, writes, p.requests, p.writes = p.requests, p.writes, 0, 0
	return requests, writes
}

// RoundTrips returns how many times in a row clients have waited for the server
// since the last call. A new connection counts as one, and so do requests that
// overlap, which they reliably do only behind NewDistantProxy.
func (p *Proxy) RoundTrips() int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	trips := p.answered - p.counted
	p.counted = p.answered
	return trips
}

// beginTrip returns the function to call when the trip has ended.
func (p *Proxy) beginTrip() (end func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	chain := p.answered + 1
	return func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.answered = max(p.answered, chain)
	}
}

var (
	// write matches the start of an HTTP or PostgreSQL request that may change data.
	write = regexp.MustCompile(`^(PUT|POST|DELETE) /|^(?s:P.{5,60})(INSERT|UPDATE|DELETE|DO) `)
	// consulRead matches a transaction that only reads.
	consulRead = regexp.MustCompile(`^PUT /v1/txn\?consistent`)
)

func (p *Proxy) admit(request []byte) Fault {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	isWrite := write.Match(request[:min(len(request), 100)]) && !consulRead.Match(request)
	p.requests++
	if isWrite {
		p.writes++
	}
	return p.faults(isWrite)
}

// trip is a request on its way.
type trip struct {
	Fault
	end func()
}

// relay carries one connection until either side, or a fault, ends it.
func (p *Proxy) relay(testEnded <-chan struct{}, client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.server)
	if err != nil {
		return
	}
	defer server.Close()
	endHandshake := p.beginTrip()
	time.Sleep(p.handshake)
	endHandshake()

	// pending is the request that awaits its answer, if any.
	var pending atomic.Pointer[trip]
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		defer client.Close()
		pump(client, server, func(reply []byte) []byte {
			request := pending.Swap(nil)
			if request == nil {
				return reply
			}
			request.end()
			if request.DropReply || request.Late {
				return nil
			}
			return reply
		})
	}()
	pump(server, client, func(request []byte) []byte {
		if pending.Load() != nil {
			return request
		}
		fault := p.admit(request)
		pending.Store(&trip{Fault: fault, end: p.beginTrip()})
		return fault.spoil(request, client, testEnded)
	})
	if request := pending.Load(); request != nil && request.Late {
		select { // A server may abandon the request of a client that has gone.
		case <-answered:
		case <-testEnded:
		}
	}
}

// spoil returns what the server is to get of a request that starts so.
func (f Fault) spoil(request []byte, client net.Conn, testEnded <-chan struct{}) []byte {
	if f.DropRequest {
		return nil
	}
	if f.Late {
		_ = client.SetReadDeadline(time.Now().Add(10 * time.Millisecond))
		rest, _ := io.ReadAll(client) // It ends at the deadline.
		request = append(request, rest...)
		client.Close()
	}
	select {
	case <-time.After(f.Delay):
		return request
	case <-testEnded:
		return nil
	}
}

// pump copies data through a filter, until the filter returns nil or a side closes.
func pump(to io.Writer, from io.Reader, filter func([]byte) []byte) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		data := filter(buffer[:n])
		if data == nil {
			return
		}
		if _, err := to.Write(data); err != nil {
			return
		}
	}
}
