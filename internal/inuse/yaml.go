package inuse

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"go.yaml.in/yaml/v4"
)

// maxYAMLSize is far below the limit of a file, because YAML takes up to sixty times its size in memory.
const maxYAMLSize = 32 << 20

// readYAML reads what kubectl prints with -o yaml.
func readYAML(text []byte) ([]Sighting, error) {
	if len(text) > maxYAMLSize {
		return nil, fmt.Errorf("is over the limit of %d MiB for YAML; run kubectl with -o json", maxYAMLSize>>20)
	}
	var replies []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return readEach(replies, readYAMLReply)
		} else if err != nil {
			return nil, brokenReply(err)
		}
		for _, root := range document.Content {
			replies = append(replies, splitReplies(root)...)
		}
	}
}

// splitReplies parts a document where a key comes again: kubectl prints no "---",
// so the outputs of two commands read as one object.
func splitReplies(root *yaml.Node) []*yaml.Node {
	if root.Tag == "!!null" {
		return nil
	}
	if root.Kind != yaml.MappingNode {
		return []*yaml.Node{root}
	}
	var replies []*yaml.Node
	var seen map[string]bool
	for field := range slices.Chunk(root.Content, 2) {
		key := field[0].Value
		if seen == nil || seen[key] {
			replies, seen = append(replies, &yaml.Node{Kind: yaml.MappingNode}), map[string]bool{}
		}
		seen[key] = true
		last := replies[len(replies)-1]
		last.Content = append(last.Content, field...)
	}
	return replies
}

func readYAMLReply(node *yaml.Node) ([]Sighting, error) {
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, brokenReply(err)
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil, brokenReply(err)
	}
	return readReply(text)
}
