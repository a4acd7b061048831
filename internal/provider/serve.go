package provider

import (
	"os"
	"runtime/debug"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
)

const address = "registry.terraform.io/portplan/portplan"

// Serve runs the provider until Terraform stops it.
func Serve(version string, attach bool) error {
	quietenSDK()
	if os.Getenv("GOGC") == "" {
		// Requests make much garbage and keep little, and the process is short-lived.
		debug.SetGCPercent(400)
	}
	var options []tf6server.ServeOpt
	if attach {
		options = append(options, tf6server.WithManagedDebug())
	}
	return tf6server.Serve(address, func() tfprotov6.ProviderServer { return NewServer(version) }, options...)
}

// quietenSDK stops the SDK from formatting trace logs that Terraform would
// discard, which takes as long as all the provider's other work.
func quietenSDK() {
	for _, name := range []string{"TF_LOG", "TF_LOG_PROVIDER", "TF_LOG_SDK", "TF_LOG_PATH"} {
		if os.Getenv(name) != "" {
			return
		}
	}
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_PROTO"} {
		if os.Getenv(name) == "" {
			_ = os.Setenv(name, "off") // Failing costs only time.
		}
	}
}
