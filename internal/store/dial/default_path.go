package dial

import "path/filepath"

// DefaultPath returns DefaultLocation as its store gives it in messages, or "" if the folder is gone.
func DefaultPath() string {
	path, _ := filepath.Abs(DefaultLocation)
	return path
}
