package testbed

import (
	"os"
	"path/filepath"
	"testing"
)

// TempFile returns the path of a file that has this content until the test ends.
func TempFile(t testing.TB, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}
