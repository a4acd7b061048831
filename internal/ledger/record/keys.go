package record

// The keys of the records that a pool has only one of.
const (
	IdentityKey = "identity"
	ClosureKey  = "closed"
)

const (
	claimPrefix     = "claim/"
	detailPrefix    = "detail/"
	holdsPrefix     = "holds/"
	notesPrefix     = "notes/"
	vacancyPrefix   = "vacancy/"
	retiredPrefix   = "retired/"
	workspacePrefix = "workspace/"
	missedPrefix    = "missed/"
)

// ClaimKey is the key of a Claim.
func ClaimKey(token string) string { return claimPrefix + token }

// DetailKey is the key of a claim's Detail.
func DetailKey(token string) string { return detailPrefix + token }

// HoldsKey is the key of an owner's holds.
func HoldsKey(owner Owner) string { return holdsPrefix + owner.Argument() }

// NotesKey is the key of the Notes for an heir.
func NotesKey(heir Owner) string { return notesPrefix + heir.Argument() }

// VacancyKey is the key of a Vacancy.
func VacancyKey(token string) string { return vacancyPrefix + token }

// RetiredKey is the key of a Retirement.
func RetiredKey(token string) string { return retiredPrefix + token }

// WorkspaceKey is the key of the time of a workspace's last change.
func WorkspaceKey(name string) string { return workspacePrefix + name }

// MissedKey is the key of a Missed.
func MissedKey(token string) string { return missedPrefix + token }
