package inuse

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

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

// readReplies reads JSON values that follow one another. Each has to show something.
func readReplies(text []byte) ([]Sighting, error) {
	var replies []json.RawMessage
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var next json.RawMessage
		if err := decoder.Decode(&next); errors.Is(err, io.EOF) {
			return readEach(replies, readReply)
		} else if err != nil {
			return nil, brokenReply(err)
		}
		replies = append(replies, next)
	}
}

func readReply(text json.RawMessage) ([]Sighting, error) {
	if text[0] == '[' {
		var allocations []nomadAllocation
		if err := json.Unmarshal(text, &allocations); err != nil {
			return nil, brokenReply(err)
		}
		return readNomad(allocations)
	}
	var r reply
	err := json.Unmarshal(text, &r)
	switch {
	case r.Message != "": // It comes before err, since the status of a failure is a string.
		return nil, fmt.Errorf("has an error in place of a reply: %s", problem.Quote(r.Message))
	case err != nil:
		return nil, brokenReply(err)
	case r.Kind != "":
		return readKubernetes(r.kubernetesObject, r.Items)
	case r.Apps != nil || r.Groups != nil:
		return readMarathon(r.appendMembers(nil))
	case r.App != nil:
		return readMarathon([]json.RawMessage{r.App})
	case r.ClientStatus != "":
		return readNomad([]nomadAllocation{r.nomadAllocation})
	}
	return nil, errors.New("is not from Kubernetes, Nomad or Marathon; " + formats)
}

func brokenReply(err error) error {
	return fmt.Errorf("has a reply that is cut short or damaged (%w); %s", err, formats)
}
