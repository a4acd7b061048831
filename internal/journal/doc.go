// Package journal keeps one pool's records, a map from text to bytes, on any
// store.Store. It gives atomic commits of any size over a store that can only
// swap one small value.
//
// # Stored format
//
// A pool's keys share a folder: the first 64 characters of its name, a hyphen,
// and the first 32 hexadecimal digits of the name's SHA-256.
//
//	FOLDER/head      replaced by each commit
//	FOLDER/ID-N      chunk N, from 0, of the segment that commit ID wrote
//	FOLDER/waiting   any value: a writer that keeps losing asks others to pause
//
// The head is two lines and a layer, called the tail:
//
//	portplan FORMAT CRC
//	{"commit":9,"segments":[{"id":"…","chunks":1,"size":40210}],"receipts":{"…":9}}
//	TAIL
//
// FORMAT is 1. CRC is the IEEE CRC-32 of all after the first line, in
// hexadecimal. "commit" counts commits. "receipts" maps the ID of each recent
// writer's last commit to its count, so that a writer whose reply was lost can
// tell whether it landed.
//
// A layer is a run of records. Each is the key's length, the key, the value's
// length plus one, and the value. Lengths are unsigned varints, and a zero in
// place of the second marks a deleted key.
//
// A segment is a layer of "size" bytes, gzipped and cut into chunks. It never
// changes. The pool is its segments, oldest first, and then the tail, each
// overriding those before it.
//
// # Commits
//
// A commit adds to the tail and swaps the head: one request. When the tail
// outgrows its limit, the commit first writes it as a segment, merged with any
// that are not much larger, and afterwards deletes those. A crash in between
// leaves chunks that nothing refers to, and that do no harm.
package journal
