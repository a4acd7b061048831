package testbed

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
)

// exchange makes one HTTP request that has to succeed, and decodes the JSON
// reply unless into is nil.
func exchange(client *http.Client, method, url string, header http.Header, body string, into any) error {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	maps.Copy(request.Header, header)
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s: %s", method, url, response.Status, reply)
	case into == nil:
		return nil
	}
	return json.Unmarshal(reply, into)
}
