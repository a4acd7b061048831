// Package browser opens a page in real Chromium. It is apart from testbed so
// that few packages have to compile its protocol.
package browser

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/portplan/terraform-provider-portplan/internal/testbed"
)

// Tab is a browser tab, which can resolve no host name.
type Tab struct {
	t   testing.TB
	ctx context.Context

	mutex     sync.Mutex
	incidents []string
}

// Start runs Chromium until the test ends.
func Start(t testing.TB) *Tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testbed.Program(t, "chromium")),
		chromedp.WindowSize(1280, 1000),
		chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
	)
	ctx, stopWaiting := context.WithTimeout(t.Context(), 10*time.Minute)
	t.Cleanup(stopWaiting)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	tab := &Tab{t: t, ctx: ctx}
	chromedp.ListenTarget(ctx, tab.notice)
	tab.Do()
	return tab
}

func (tab *Tab) notice(event any) {
	tab.mutex.Lock()
	defer tab.mutex.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		if event.Type != network.ResourceTypeDocument {
			tab.incidents = append(tab.incidents, "a request for "+event.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		tab.incidents = append(tab.incidents, event.ExceptionDetails.Error())
	case *log.EventEntryAdded: // What a content security policy blocks shows here.
		if event.Entry.Level == log.LevelError {
			tab.incidents = append(tab.incidents, event.Entry.Text)
		}
	}
}

// Incidents lists the requests that pages have made, and their errors.
func (tab *Tab) Incidents() []string {
	tab.mutex.Lock()
	defer tab.mutex.Unlock()
	return slices.Clone(tab.incidents)
}

// Open loads a page from a file.
func (tab *Tab) Open(page []byte) {
	tab.t.Helper()
	file := filepath.Join(tab.t.TempDir(), "page.html")
	if err := os.WriteFile(file, page, 0o600); err != nil {
		tab.t.Fatal(err)
	}
	tab.Do(chromedp.Navigate("file://" + file))
}

// Do performs actions that have to succeed.
func (tab *Tab) Do(actions ...chromedp.Action) {
	tab.t.Helper()
	if err := chromedp.Run(tab.ctx, actions...); err != nil {
		tab.t.Fatal(err)
	}
}

// Evaluate runs a script, and decodes its value into a pointer, unless that is nil.
func (tab *Tab) Evaluate(script string, into any) {
	tab.t.Helper()
	tab.Do(chromedp.Evaluate(script, into))
}

// Click clicks the first element that a CSS selector matches.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	// The middle of the window is clear of any header that stays on top.
	tab.Evaluate("document.querySelector(`"+selector+"`).scrollIntoView({ block: 'center' })", nil)
	tab.Do(chromedp.Click(selector, chromedp.ByQuery))
}

// Type replaces a field's text, key by key.
func (tab *Tab) Type(selector, text string) {
	tab.t.Helper()
	tab.Evaluate("document.querySelector(`"+selector+"`).select()", nil)
	tab.Do(chromedp.SendKeys(selector, kb.Backspace+text+kb.Enter, chromedp.ByQuery))
}

// Expect checks the Texts of a CSS selector.
func (tab *Tab) Expect(selector string, want ...string) {
	tab.t.Helper()
	if got := tab.Texts(selector); !slices.Equal(got, want) {
		tab.t.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

// Texts returns what each visible element that a CSS selector matches says.
func (tab *Tab) Texts(selector string) (texts []string) {
	tab.t.Helper()
	tab.Evaluate("[...document.querySelectorAll(`"+selector+"`)].filter((e) => e.checkVisibility()).map((e) => e.textContent)", &texts)
	return texts
}
