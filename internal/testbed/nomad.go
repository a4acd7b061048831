package testbed

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// nomadConfig keeps an agent on loopback. Left alone, it would ask the cloud
// metadata services about the machine, and look for Consul and Vault.
const nomadConfig = `
disable_update_check = true
bind_addr            = "127.0.0.1"

ports {
  http = %d
  rpc  = %d
  serf = %d
}

client {
  network_interface = "lo"
  cpu_total_compute = 4000
  options = {
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
    "driver.allowlist"     = "raw_exec"
  }
}

consul {
  address          = "127.0.0.1:%[4]d"
  auto_advertise   = false
  client_auto_join = false
  server_auto_join = false
}

vault {
  enabled = false
  address = "http://127.0.0.1:%[4]d"
}
`

// Nomad is a running development agent, whose only driver is raw_exec.
type Nomad struct {
	// Address is the URL of the agent's HTTP API.
	Address string

	program string
}

// StartNomad runs a Nomad agent until the test ends.
func StartNomad(t testing.TB) Nomad {
	t.Helper()
	port, unanswered := FreePort(t), FreePort(t)
	agent := Nomad{Address: fmt.Sprintf("http://127.0.0.1:%d", port), program: Program(t, "nomad")}
	config := filepath.Join(t.TempDir(), "agent.hcl")
	if err := os.WriteFile(config, fmt.Appendf(nil, nomadConfig, port, FreePort(t), FreePort(t), unanswered), 0o600); err != nil {
		t.Fatal(err)
	}
	Serve(t, agent.Command("agent", "-dev", "-config="+config), func() error {
		var nodes []struct{ Status string }
		if err := exchange(http.DefaultClient, http.MethodGet, agent.Address+"/v1/nodes", nil, "", &nodes); err != nil {
			return err
		}
		if len(nodes) == 0 || nodes[0].Status != "ready" {
			return errors.New("its node is not ready")
		}
		return nil
	})
	return agent
}

// Command returns a nomad command, not yet started, that talks to this agent
// and inherits no Nomad, Consul or Vault settings.
func (n Nomad) Command(args ...string) *exec.Cmd {
	command := exec.Command(n.program, args...)
	command.Env = append([]string{"PATH=" + os.Getenv("PATH"), "NOMAD_ADDR=" + n.Address}, offline...)
	return command
}
