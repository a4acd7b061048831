package ledger_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/portplan/terraform-provider-portplan/internal/ledger"
	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/sqlite"
)

// restrictedStore refuses to read one pool, and perhaps to list.
type restrictedStore struct {
	store.Store
	hidden  string
	mayList bool
}

var errRestricted = errors.New("access was denied")

func (s restrictedStore) Get(ctx context.Context, key string) ([]byte, store.Version, error) {
	if strings.HasPrefix(key, s.hidden) {
		return nil, "", errRestricted
	}
	return s.Store.Get(ctx, key)
}

func (s restrictedStore) List(ctx context.Context, prefix string) ([]string, error) {
	if !s.mayList {
		return nil, errRestricted
	}
	return s.Store.List(ctx, prefix)
}

func TestSurveyDoesWithoutWhatItMayNotRead(t *testing.T) {
	file, err := sqlite.Open(filepath.Join(t.TempDir(), "ledger.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	options := ledger.Options{Workspace: "test", Now: time.Now}
	for _, pool := range []string{"hidden", "other", "own"} {
		app := ledger.State{Owner: ledger.Owner{Kind: ledger.App, Name: "web"}, Token: pool, Contents: func() (ledger.Contents, error) { return ledger.Contents{}, nil }}
		if _, problems := ledger.NewRun(file, options).Rebuild(t.Context(), pool, stateFile([]ledger.State{app}), false); problems.Failed() {
			t.Fatal(problems)
		}
	}
	for mayList, want := range map[bool][]string{true: {"other", "own"}, false: {"own"}} {
		run := ledger.NewRun(restrictedStore{file, "hidden", mayList}, options)
		run.Snapshot(t.Context(), "own")
		var got []string
		for _, snapshot := range run.Survey(t.Context()) {
			got = append(got, snapshot.Name)
		}
		if _, problems := run.Snapshot(t.Context(), "own"); problems.Failed() || !slices.Equal(got, want) {
			t.Errorf("with listing %v, the survey has %q, want %q; and the run then says %v", mayList, got, want, problems)
		}
	}
}
