package s3

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const (
	// Runs check the server with objects that hold no data, and leave them for
	// later runs. With only one, runs that start together would queue for it:
	// SeaweedFS lets such writers through seconds apart, and Amazon refuses some.
	checkKeyPrefix = "conditional-write-check"
	checkKeyCount  = 64

	checkText = "portplan checks with this object that conditional writes work.\n"
	wrongETag = `"00000000000000000000000000000000"`
)

// isCheckKey tells those objects from the keys of a pool that is named like them.
func isCheckKey(key string) bool {
	return strings.HasPrefix(key, checkKeyPrefix) && !strings.Contains(key, "/")
}

func checkKey(n int) string { return fmt.Sprint(checkKeyPrefix, "-", n%checkKeyCount) }

func spell(etag string, bare bool) string {
	if bare {
		return strings.Trim(etag, `"`)
	}
	return etag
}

// putChecked is put for a server that may mishandle conditions. Accepting a false
// one would let two runs take a port, so that is ruled out before the first write.
// Refusing a true one does no harm, so that is looked into after the first refusal.
func (s *Store) putChecked(ctx context.Context, key string, value []byte, etag string) (store.Version, error) {
	if _, err := s.checkRefusalsOnce(ctx); err != nil {
		return "", err
	}
	bare := s.bareETags.Load()
	version, err := s.put(ctx, key, value, spell(etag, bare))
	if !errors.Is(err, store.ErrConflict) {
		return version, err
	}
	if _, err := s.checkAcceptanceOnce(ctx); err != nil {
		return "", err
	}
	if s.bareETags.Load() == bare {
		return "", store.ErrConflict
	}
	return s.put(ctx, key, value, spell(etag, !bare))
}

// checkRefusals refuses a server that accepts a write whose condition is false.
// It tries both conditions at once, on two objects.
func (s *Store) checkRefusals(ctx context.Context) (struct{}, error) {
	first := rand.N(checkKeyCount)
	var checks errgroup.Group
	checks.Go(func() error { return s.expectRefusal(ctx, checkKey(first), "") })
	checks.Go(func() error { return s.expectRefusal(ctx, checkKey(first+1), wrongETag) })
	return struct{}{}, checks.Wait()
}

// expectRefusal tries twice, since the first write may create the object by right.
func (s *Store) expectRefusal(ctx context.Context, key, etag string) error {
	for range 2 {
		_, err := s.put(ctx, key, []byte(checkText), etag)
		if errors.Is(err, store.ErrConflict) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	header := "If-Match"
	if etag == "" {
		header = "If-None-Match"
	}
	return fmt.Errorf("the server ignores %s, so two runs could take the same port; %s", header, conditionsAdvice)
}

// checkAcceptance finds the spelling of a true condition that the server accepts.
func (s *Store) checkAcceptance(ctx context.Context) (struct{}, error) {
	key := checkKey(rand.N(checkKeyCount))
	if err := s.expectRefusal(ctx, key, ""); err != nil { // The object now exists.
		return struct{}{}, err
	}
	bare, err := s.findSpelling(ctx, key)
	if err == nil && bare {
		err = s.expectRefusal(ctx, key, spell(wrongETag, bare))
	}
	if err == nil {
		s.bareETags.Store(bare)
	}
	return struct{}{}, err
}

func (s *Store) findSpelling(ctx context.Context, key string) (bare bool, err error) {
	etag, err := s.readCheck(ctx, key)
	if err != nil {
		return false, err
	}
	for _, bare := range []bool{false, true} {
		if _, err := s.put(ctx, key, []byte(checkText), spell(etag, bare)); !errors.Is(err, store.ErrConflict) {
			return bare, err
		}
	}

	latest, err := s.readCheck(ctx, key)
	if err != nil {
		return false, err
	}
	if latest != etag { // With KMS, each write of the same text has an ETag of its own.
		return false, fmt.Errorf("%w: other runs are checking it too; run again", store.ErrBusy)
	}
	return false, fmt.Errorf("the server refuses If-Match even with the right ETag; %s", conditionsAdvice)
}

func (s *Store) readCheck(ctx context.Context, key string) (etag string, err error) {
	object, _, err := s.get(ctx, key)
	if errors.Is(err, store.ErrNotFound) {
		return "", fmt.Errorf("the server refuses If-None-Match even for a new object; %s", conditionsAdvice)
	}
	if err != nil {
		return "", err
	}
	return *object.ETag, nil
}
