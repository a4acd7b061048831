package cli

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

var (
	//go:embed page/page.html
	markup string
	//go:embed page/page.css
	styles string
	//go:embed page/*.js
	scripts embed.FS
)

// script joins the files, each after those that it uses.
func script() string {
	var joined strings.Builder
	for _, name := range []string{"elements", "report", "addresses", "search", "state", "answer", "map", "pools", "table", "main"} {
		text, _ := scripts.ReadFile("page/" + name + ".js") // They are embedded.
		joined.Write(text)
	}
	return joined.String()
}

// writePage writes the report: one HTML file that draws itself from its
// data. Users' text appears only as JSON, in which Marshal leaves
// no "<", and the script never treats it as markup.
func writePage(w io.Writer, report pageData) error {
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	// A browser hashes text with LF line endings, whichever a checkout gave the files.
	styles, script := strings.ReplaceAll(styles, "\r", ""), strings.ReplaceAll(script(), "\r", "")
	policy := fmt.Sprintf("default-src 'none'; img-src data:; style-src '%s'; script-src '%s'", digest(styles), digest(script))
	filler := strings.NewReplacer("\r", "", "{{policy}}", policy, "{{styles}}", styles, "{{script}}", script, "{{data}}", string(data))
	_, err = filler.WriteString(w, markup)
	return err
}

// digest lets a content security policy allow one piece of inline text, and no other.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
