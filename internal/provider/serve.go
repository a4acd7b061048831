package provider

import (
	"os"
	"runtime/debug"

	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/grpc"
)

const address = "registry.terraform.io/portplan/portplan"

// handshake is fixed by Terraform's plugin protocol.
var handshake = plugin.HandshakeConfig{
	ProtocolVersion:  6,
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// Serve runs a server until Terraform stops it.
func Serve(server tfprotov6.ProviderServer, attach bool) error {
	quietenLogs()
	if os.Getenv("GOGC") == "" {
		// Requests make much garbage and keep little, and the process is short-lived.
		debug.SetGCPercent(400)
	}
	newServer := func() tfprotov6.ProviderServer { return server }
	if attach {
		return tf6server.Serve(address, newServer, tf6server.WithManagedDebug())
	}
	// This is what tf6server.Serve does, but that takes no options for gRPC.
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: handshake,
		Plugins:         plugin.PluginSet{"provider": &tf6server.GRPCProviderPlugin{Name: address, GRPCProvider: newServer}},
		GRPCServer:      newGRPCServer,
	})
	return nil
}

func newGRPCServer(options []grpc.ServerOption) *grpc.Server {
	const (
		// largestMessage is the SDK's limit.
		largestMessage = 256 << 20
		// workers covers Terraform's ten calls at a time, and the plugin's own streams.
		workers = 16
	)
	return grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(largestMessage), grpc.MaxSendMsgSize(largestMessage),
		// A new goroutine for each call would grow its stack anew. Calls beyond the workers still get one.
		grpc.NumStreamWorkers(workers),
		// Otherwise gRPC sizes the windows by sending a ping after most calls.
		grpc.StaticConnWindowSize(largestMessage), grpc.StaticStreamWindowSize(largestMessage),
	)...)
}

// quietenLogs stops the SDK and tflog from writing logs that nobody asked for.
// Terraform would parse each line and then discard it, and together that takes
// longer than all the provider's other work.
func quietenLogs() {
	for _, name := range []string{"TF_LOG", "TF_LOG_PROVIDER", "TF_LOG_SDK", "TF_LOG_PATH"} {
		if os.Getenv(name) != "" {
			return
		}
	}
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_PROTO", "TF_LOG_PROVIDER_PORTPLAN"} {
		if os.Getenv(name) == "" {
			_ = os.Setenv(name, "off") // Failing costs only time.
		}
	}
}
