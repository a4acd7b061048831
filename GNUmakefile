# A tag sets the version. Terraform installs no pre-release unless it is asked
# for by number, so an untagged checkout gets a plain one.
VERSION ?= $(patsubst v%,%,$(shell git describe --tags --abbrev=0 --match 'v*' 2>/dev/null || echo 0.3.0))
PLUGINS ?= $(HOME)/.terraform.d/plugins
# Where the command goes. With PLUGINS moved, as in the demo, only if this is set too.
BINDIR  ?= $(if $(filter file,$(origin PLUGINS)),$(or $(shell go env GOBIN),$(HOME)/go/bin))
BENCH   ?= State|Distance|Command
ROUNDS  ?= 3
CHECKS  ?= 5000

export CGO_ENABLED = 0
export CHECKPOINT_DISABLE = 1
export RAPID_SEED ?= 1
export RAPID_NOFAILFILE = true
# A shared cache replays findings from other checkouts, without their nolint comments.
export GOLANGCI_LINT_CACHE = $(CURDIR)/.build/lint

with_tools = PATH="$(CURDIR)/.tools/bin:$(CURDIR)/.build/terraform/bin:$$PATH"
platform   = $(shell go env GOOS)_$(shell go env GOARCH)
binary     = terraform-provider-portplan_v$(VERSION)$(shell go env GOEXE)

.PHONY: build install demo test explore race soak bench lint fmt generate package tools terraform

build:
	go build -o .build/ .

install:
	for host in registry.terraform.io registry.opentofu.org; do \
	  go build -ldflags '-s -w -X main.version=$(VERSION)' \
	    -o "$(PLUGINS)/$$host/portplan/portplan/$(VERSION)/$(platform)/$(binary)" . || exit; \
	done
ifneq ($(BINDIR),)
	go build -ldflags '-s -w -X main.version=$(VERSION)' -o "$(BINDIR)/portplan$(shell go env GOEXE)" .
	@case ":$$PATH:" in *":$(BINDIR):"*) ;; *) echo "To run portplan, add $(BINDIR) to PATH.";; esac
endif

demo:
	@sh examples/demo/run.sh

test: tools
	@mkdir -p .build && rm -f .build/skipped
	go test -count=1 -timeout=30m ./...; status=$$?; \
	  if [ -f .build/skipped ]; then echo "Skipped:"; sort .build/skipped; fi; exit $$status

# New property cases, and more of them. A failure prints its seed.
explore:
	RAPID_SEED=0 RAPID_CHECKS=$(CHECKS) go test -count=1 -timeout=2h \
	  $$(go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | awk '/pgregory.net\/rapid/ && !/acceptance/ { print $$1 }')

# The race detector needs cgo, which the product does not. It would take minutes over
# the tests that wait on servers or fill a history.
race:
	CGO_ENABLED=1 RAPID_CHECKS=10 go test -race -count=1 -skip='OnEachStore|PostgresEvidence|HistoryIsLong|CompressesWell' \
	  ./internal/journal ./internal/ledger ./internal/provider/direct ./internal/store/sqlite

soak: tools
	go test -tags=soak -run=Soak -timeout=1h -v ./internal/acceptance

bench: tools
	go test -run='^$$' -bench='$(BENCH)' -benchtime=$(ROUNDS)x -timeout=2h ./internal/benchmark

lint: tools
	go vet -tags=soak ./...
	$(with_tools) golangci-lint run --build-tags=soak
	$(with_tools) terraform fmt -check -diff -recursive examples
	$(with_tools) actionlint
	$(with_tools) goreleaser check

fmt:
	gofmt -w main.go internal
	$(with_tools) terraform fmt -recursive examples

generate: terraform
	$(with_tools) go run github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs@v0.25.0 generate --provider-name=portplan

package: tools
	$(with_tools) VERSION=$(VERSION) goreleaser release --snapshot --clean --skip=sign
	cp terraform-registry-manifest.json dist/terraform-provider-portplan_$(VERSION)_manifest.json

tools:
	@sh .ci/tools

terraform:
	@sh .ci/tools terraform
