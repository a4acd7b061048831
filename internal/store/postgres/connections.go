package postgres

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
)

// row holds one value for each column, or nil for NULL.
type row = [][]byte

// query runs a statement in one round trip, and leaves nothing prepared, which
// would not survive a pooler such as PgBouncer. Every argument and column must
// be text or bytea, whose binary form is the bytes themselves.
func (s *Store) query(ctx context.Context, statement string, args ...[]byte) ([]row, error) {
	connection, err := s.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer s.release(connection)
	allBinary := []int16{1}
	result := connection.Conn().PgConn().ExecParams(ctx, statement, args, nil, allBinary, allBinary).Read()
	return result.Rows, result.Err
}

// acquire returns the first connection that is ready. The pool alone would wait
// for the one that it has begun to open, which takes several round trips, even
// if another is freed meanwhile.
func (s *Store) acquire(ctx context.Context) (*pgxpool.Conn, error) {
	for {
		attempt, interrupt := context.WithCancel(ctx)
		go func() {
			select {
			case <-s.released:
				interrupt() // The pool goes on opening, and keeps the connection.
			case <-attempt.Done():
			}
		}()
		connection, err := s.pool.Acquire(attempt)
		interrupted := attempt.Err() != nil && ctx.Err() == nil
		interrupt()
		if err == nil || !interrupted {
			return connection, err
		}
	}
}

func (s *Store) release(connection *pgxpool.Conn) {
	connection.Release()
	select {
	case s.released <- struct{}{}:
	default: // Nobody is waiting.
	}
}
