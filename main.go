// Command terraform-provider-portplan is a Terraform and OpenTofu provider
// that allocates ports during plan.
package main

import (
	"flag"
	"log"

	"github.com/portplan/terraform-provider-portplan/internal/provider"
)

// version is set when a release is built.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for Terraform to attach, for use with a debugger")
	flag.Parse()

	if err := provider.Serve(version, *debug); err != nil {
		log.Fatal(err)
	}
}
