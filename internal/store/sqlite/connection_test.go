package sqlite

import (
	"context"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestAConnectionIsKeptOnlyWhileItIsOfUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := Open(filepath.Join(t.TempDir(), "portplan.db"))
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		if _, err := s.Put(t.Context(), "a", []byte("value"), ""); err != nil {
			t.Fatal(err)
		}
		read := func() *connection {
			if _, _, err := s.Get(t.Context(), "a"); err != nil {
				t.Fatal(err)
			}
			s.mutex.Lock()
			defer s.mutex.Unlock()
			return s.open
		}

		first := read()
		if read() != first {
			t.Error("the file was opened again, though nothing had touched it")
		}

		interrupted, cancel := context.WithCancel(t.Context())
		cancel()
		if _, _, err := s.Get(interrupted, "a"); err == nil {
			t.Error("the request was not interrupted")
		}
		if read() == first {
			t.Error("an interrupted connection was used again")
		}

		time.Sleep(longestIdle)
		synctest.Wait()
		if open := s.db.Stats().OpenConnections; open != 0 {
			t.Errorf("%d connections are open while the store is idle", open)
		}
	})
}
