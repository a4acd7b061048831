package testbed

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// nginxStreamModule is where Debian keeps it. Other builds have it linked in.
const nginxStreamModule = "/usr/lib/nginx/modules/ngx_stream_module.so"

const nginxConfig = `
daemon off;
master_process off;
error_log stderr;
pid %s;
events { worker_connections 4096; }
%s`

// StartNginx checks a stream block, and runs it until the test ends.
func StartNginx(t testing.TB, stream string) {
	t.Helper()
	program, dir := Program(t, "nginx"), t.TempDir()
	config := fmt.Sprintf(nginxConfig, balancerPID, stream)
	if _, err := os.Stat(nginxStreamModule); err == nil {
		config = "load_module " + nginxStreamModule + ";" + config
	}
	serveBalancer(t, dir, config,
		exec.Command(program, "-t", "-p", dir, "-c", balancerConfig),
		exec.Command(program, "-p", dir, "-c", balancerConfig))
}
