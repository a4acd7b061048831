package store

// Loss is a store's evidence that a value was not written where it was found,
// so that later writes may be missing. The zero Loss is no evidence.
type Loss struct {
	// Evidence is a clause that tells users what was seen.
	Evidence string
	// Failover is set if the only evidence is a later timeline of the same
	// PostgreSQL cluster. Whether that lost anything is for the caller to decide.
	Failover bool
}

// Failover is what a store's address says of its database's failovers.
type Failover string

// The values of an address's failover option.
const (
	FailoverUnset    Failover = ""
	FailoverLossless Failover = "lossless"
	FailoverLossy    Failover = "lossy"
)

// Server describes the member of a cluster that answered a read.
type Server struct {
	// Cluster is PostgreSQL's system identifier, or "0" if the server withholds it.
	Cluster string
	// Standby is set for a server that follows a primary, and may be behind it.
	Standby bool
}

// Clustered is a Store whose servers can fail over. Neither method sends a request.
type Clustered interface {
	// Failover returns the address's failover option. The store itself ignores it.
	Failover() Failover
	// Server describes the server that answered the last Get, even with ErrNotFound.
	Server() Server
}

// FailoverOf returns the failover option of a store's address.
func FailoverOf(s Store) Failover {
	if clustered, ok := s.(Clustered); ok {
		return clustered.Failover()
	}
	return FailoverUnset
}

// ServerOf describes the server that answered a store's last Get. It is the
// zero Server unless the store is Clustered.
func ServerOf(s Store) Server {
	if clustered, ok := s.(Clustered); ok {
		return clustered.Server()
	}
	return Server{}
}
