package gcs

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/portplan/terraform-provider-portplan/internal/store"
	"github.com/portplan/terraform-provider-portplan/internal/store/httpretry"
)

var errNotGoogle = errors.New("the server does not answer as Google Cloud Storage does; " +
	"check STORAGE_EMULATOR_HOST and GOOGLE_STORAGE_CUSTOM_ENDPOINT")

// answer is a server's whole answer.
type answer struct {
	status int
	header http.Header
	body   []byte
}

// reason returns what an error in either of Google's formats says. Only the XML
// API has a code. Any other text is left out, since a gateway may echo a token.
func (a answer) reason() (code, message string) {
	var inJSON struct{ Error struct{ Message string } }
	if json.Unmarshal(a.body, &inJSON) == nil {
		return "", inJSON.Error.Message
	}
	var inXML struct {
		XMLName                xml.Name `xml:"Error"`
		Code, Message, Details string
	}
	_ = xml.Unmarshal(a.body, &inXML) // Any other text leaves it empty.
	return inXML.Code, strings.TrimSpace(inXML.Message + " " + inXML.Details)
}

func (a answer) quote() error {
	_, message := a.reason()
	return errors.New(strings.TrimSuffix(fmt.Sprintf("%d %s: %s", a.status, http.StatusText(a.status), message), ": "))
}

// explainWrite is explain for a request that changes the bucket.
func explainWrite(a answer) error {
	_, message := a.reason()
	switch {
	case message == "":
		return explain(a)
	case a.status == http.StatusPreconditionFailed:
		return store.ErrConflict
	case a.status == http.StatusForbidden:
		return fmt.Errorf("%w: %w; give the Google credentials roles/storage.objectUser on the bucket", store.ErrReadOnly, a.quote())
	case a.status == http.StatusTooManyRequests: // Google allows about one write a second to an object.
		return fmt.Errorf("%w: %w; run again when fewer runs are writing to the pool", store.ErrBusy, a.quote())
	}
	return explain(a)
}

// explain turns a bad answer into one of the store's errors, or adds the way out.
func explain(a answer) error {
	_, message := a.reason()
	switch {
	case httpretry.MayPass(a.status):
		return store.Overloaded(a.quote())
	case a.status == http.StatusUnauthorized, a.status == http.StatusForbidden:
		return fmt.Errorf("access was denied: %w; check the Google credentials, and give them "+
			"roles/storage.objectViewer or roles/storage.objectUser on the bucket", a.quote())
	case message == "":
		return fmt.Errorf("%w: %w", a.quote(), errNotGoogle)
	case a.status == http.StatusNotFound:
		return errors.New("the bucket does not exist; create it, or correct the store's URL")
	default:
		return fmt.Errorf("%w; check the store's URL, and the bucket's settings", a.quote())
	}
}
