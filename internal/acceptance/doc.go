// Package acceptance tests the provider as users run it: real CLIs, each
// command in its own process, against real stores and servers.
package acceptance
