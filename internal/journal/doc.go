// Package journal keeps one pool's records, a map from text to bytes, and its
// history on any store.Store. It gives atomic commits of any size over a store
// that can only swap one small value.
//
// # Stored format
//
// A pool's keys share a folder: the first 64 characters of its name, a hyphen,
// and the first 32 hexadecimal digits of the name's SHA-256.
//
//	FOLDER/head      replaced by each commit
//	FOLDER/ID-N      chunk N, from 0, of the blob ID
//	FOLDER/waiting   any value: a writer that keeps losing asks others to pause
//
// The head is two lines, then "recent" bytes of history, then a layer called the tail:
//
//	portplan FORMAT CRC
//	{"pool":"edge","commit":9,"segments":[…],"pages":[…],"receipts":{"…":9},"recent":180}
//	RECENT TAIL
//
// FORMAT is 2. Format 1 is the same without "pool", "pages" and "recent"; the
// next commit upgrades it. CRC is the IEEE CRC-32 of all after the first line,
// in hexadecimal. "commit" counts commits. "receipts" maps the ID of each recent
// writer's last commit to its count, so that a writer whose reply was lost can
// tell whether it landed. The store itself notes where the head was written.
//
// A blob, {"id":"…","chunks":1,"size":40210}, is "size" bytes, stored as one or
// more gzip streams and cut into chunks. It never changes.
//
// A layer is a run of records. Each is the key's length, the key, the value's
// length plus one, and the value. Lengths are unsigned varints, and a zero in
// place of the second marks a deleted key. A segment is a blob that holds a
// layer. The pool is its segments, oldest first, and then the tail, each
// overriding those before it.
//
// History is a run of entries, each after its length. A page is a blob that
// holds "entries" of them, and is marked "full" once it should grow no more.
// The pool's history is its pages, oldest first, and then the recent entries.
//
// # Commits
//
// A commit adds to the tail and the recent entries, and swaps the head: one
// request. When the tail outgrows its limit, the commit first writes it as a
// segment, merged with any that are not much larger, and writes the recent
// entries to a copy of the last page. Afterwards it deletes the blobs that it
// has replaced, and the pages that are too old. A crash in between leaves
// chunks that nothing refers to, which every 128th commit looks for and deletes.
//
// A writer that commits again and again to a distant store waits only for the
// sweep. It sends the overgrown head as it is, writes the blobs meanwhile, and
// refers to them in its next commit. It deletes in the background.
package journal
