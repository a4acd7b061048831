package s3

import (
	"context"
	"errors"
	"fmt"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const (
	// checkKey holds no data. It stays, so that a check usually writes nothing.
	checkKey  = "conditional-write-check"
	wrongETag = `"00000000000000000000000000000000"`
)

// checkConditions refuses a server that accepts a write whose condition is
// false. On such a server, two runs could both win the same port.
func (s *Store) checkConditions(ctx context.Context) error {
	if s.trusted.Load() {
		return nil
	}
	// The first write that a bucket ever sees succeeds by right.
	if err := s.expectRefusal(ctx, "If-None-Match", "", 2); err != nil {
		return err
	}
	if err := s.expectRefusal(ctx, "If-Match", wrongETag, 1); err != nil {
		return err
	}
	s.trusted.Store(true)
	return nil
}

func (s *Store) expectRefusal(ctx context.Context, header string, expected store.Version, tries int) error {
	for range tries {
		_, err := s.put(ctx, checkKey, []byte("portplan checks with this object that conditional writes work.\n"), expected)
		if errors.Is(err, store.ErrConflict) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return fmt.Errorf("the server ignores %s, so two runs could take the same port; %s", header, conditionsAdvice)
}
