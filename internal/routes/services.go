package routes

import (
	"github.com/portplan/terraform-provider-portplan/internal/maybe"
	"github.com/portplan/terraform-provider-portplan/internal/topology"
)

// Services maps a name of the caller's choice to a service.
type Services = maybe.Of[map[string]maybe.Of[Service]]

// Service is the part of a service that a load balancer needs. Users may write
// one by hand, so nothing in it has been checked. Here and below, a field
// tagged omitzero has a default.
type Service struct {
	SessionAffinity maybe.String        `json:"session_affinity,omitzero"`
	Listeners       map[string]Listener `json:"listeners"`
}

// Listener is a front port or a block, and the apps behind it.
type Listener struct {
	Port     maybe.Int           `json:"port"`
	Size     *int                `json:"size,omitzero"`
	Protocol string              `json:"protocol,omitzero"`
	Backends maybe.Of[[]Backend] `json:"backends"`
}

// Backend is one app behind a listener.
type Backend struct {
	App  string    `json:"app,omitzero"`
	Port maybe.Int `json:"port"`
	// Addresses is nil for a caller that has no use for targets.
	Addresses topology.Addresses `json:"addresses"`
	Probe     maybe.Of[*Probe]   `json:"probe,omitzero"`
}

// Options says what a load balancer can carry. The zero value allows anything.
type Options struct {
	Protocols  []string `json:"protocols,omitzero"`
	TargetPort string   `json:"target_port,omitzero"`
	// AddressNames maps an app to a lasting name for each of its addresses.
	AddressNames map[string][]string `json:"address_names,omitzero"`
}
