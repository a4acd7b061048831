package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/portplan/terraform-provider-portplan/internal/store"
)

const (
	// Many runs share one server, which allows only 100 connections by default.
	// A run spends most of its time elsewhere, and gives up its own meanwhile.
	// Three let a commit, a segment and a page of history travel together.
	maxConnections = 3
	maxIdleTime    = 3 * time.Second
	connectTimeout = 10 * time.Second
)

// unambiguous matches a URL whose only @ ends its credentials. In any other,
// part of a password would be taken for a host or database, and show in errors.
var unambiguous = regexp.MustCompile(`^\w+://([^@/?]*@)?[^@]*$`)

// errBadURL stands in for pgx's own error, which quotes the URL.
var errBadURL = errors.New("the store's PostgreSQL URL, or a PG* variable, is not valid; " +
	"write postgres://user@host:port/database?option=value, and percent-encode the password or put it in PGPASSWORD")

func parseConfig(url string) (*pgxpool.Config, error) {
	if !unambiguous.MatchString(url) {
		return nil, errBadURL
	}
	config, err := pgxpool.ParseConfig(url)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok && !store.MayHoldSecret(unreadable.Path) {
		return nil, fmt.Errorf("%w; correct the PostgreSQL setting that names this file", unreadable)
	}
	if err != nil || hasStraySecret(config.ConnConfig) {
		return nil, errBadURL
	}

	config.MaxConns, config.MaxConnIdleTime, config.HealthCheckPeriod = maxConnections, maxIdleTime, maxIdleTime/10
	// A ping would cost a round trip, and the journal repeats a request that meets a dead connection.
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	connection := config.ConnConfig
	connection.ConnectTimeout = cmp.Or(connection.ConnectTimeout, connectTimeout)
	// Among several hosts, only the primary can write and is never behind.
	severalHosts := slices.ContainsFunc(connection.Fallbacks, func(other *pgconn.FallbackConfig) bool {
		return other.Host != connection.Host || other.Port != connection.Port
	})
	if severalHosts && connection.ValidateConnect == nil {
		connection.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	}
	return config, nil
}

// hasStraySecret looks at every setting that this package, pgx or the server may quote.
func hasStraySecret(config *pgx.ConnConfig) bool {
	settings := slices.AppendSeq([]string{config.Host, config.Database, config.User}, maps.Values(config.RuntimeParams))
	for _, other := range config.Fallbacks {
		settings = append(settings, other.Host)
	}
	// A user and a password that were percent-encoded together are taken for one name.
	return strings.Contains(config.User, ":") || slices.ContainsFunc(settings, store.MayHoldSecret)
}

// takeFailoverOption removes the one option that is portplan's own, which the
// server would refuse, and returns its value.
func takeFailoverOption(config *pgx.ConnConfig) (store.Failover, error) {
	value, set := config.RuntimeParams["failover"]
	failover := store.Failover(strings.ToLower(value))
	if set && failover != store.FailoverLossless && failover != store.FailoverLossy {
		return "", errors.New("the PostgreSQL URL's failover option must be lossless or lossy; correct it, or leave it out")
	}
	delete(config.RuntimeParams, "failover")
	return failover, nil
}

func describe(config *pgx.ConnConfig) string {
	address := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	return fmt.Sprintf("postgres://%s/%s", address, cmp.Or(config.Database, config.User))
}
