package inuse

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/jsonc"

	"github.com/portplan/terraform-provider-portplan/internal/problem"
)

// reply is the JSON object of any system.
type reply struct {
	// Message is all that Kubernetes and Marathon have to say of a request that failed.
	Message string `json:"message"`

	kubernetesObject
	Items []kubernetesObject `json:"items"`

	marathonGroup
	App json.RawMessage `json:"app"`

	nomadAllocation
}

// readReplies reads JSON values that follow one another. A list, as of Nomad's
// allocations, counts as its items. Each value has to show something.
func readReplies(text []byte) ([]Sighting, error) {
	var replies []json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(jsonc.ToJSON(text)))
	for {
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return readEach(replies, readReply)
		} else if err != nil {
			return nil, brokenReply(err)
		}
		items := []json.RawMessage{value}
		if value[0] == '[' {
			items = nil
			_ = json.Unmarshal(value, &items) // It has just been decoded.
		}
		if len(items) == 0 {
			return nil, errNothing
		}
		replies = append(replies, items...)
	}
}

func readReply(text json.RawMessage) ([]Sighting, error) {
	var r reply
	err := json.Unmarshal(text, &r)
	switch {
	case r.Message != "": // It comes before err, since the status of a failure is a string.
		return nil, fmt.Errorf("has an error in place of a reply: %s", problem.Quote(r.Message))
	case r.Kind == "" && r.ClientStatus == "" && r.App == nil && r.Apps == nil && r.Groups == nil:
		return nil, errors.New("has something other than Kubernetes objects, Nomad allocations or Marathon apps; " + formats)
	case err != nil:
		return nil, brokenReply(err)
	case r.Kind != "":
		return readKubernetes(r.kubernetesObject, r.Items)
	case r.ClientStatus != "":
		return r.nomadAllocation.sightings()
	case r.App != nil:
		return readMarathon([]json.RawMessage{r.App})
	}
	return readMarathon(r.appendMembers(nil))
}

func brokenReply(err error) error {
	return fmt.Errorf("has a reply that is cut short or damaged (%w); %s", err, formats)
}
