# Every target first installs what it is missing: see scripts/setup.sh.

# The PATH is set in each recipe's shell, as make may look a program up before set-up has installed it.
TOOLS = PATH="$(CURDIR)/.tools/bin:$$PATH:/usr/sbin"

# Cached findings carry their checkout's paths, so a cache shared with another checkout reports on its generated files.
export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/lint-cache

.PHONY: build run dist benchmark test lint format check-generated test-arm64 lint-setup clean

build:
	@scripts/setup.sh build
	$(TOOLS) go build ./cmd/adaflow

# Serves the demo, or ARGS: make run ARGS="0 --preset fast"
run: build
	./adaflow serve $(ARGS)

# Builds a .deb and a tarball, for this release of Debian or Ubuntu, in dist/.
dist:
	@scripts/setup.sh dist
	$(TOOLS) scripts/dist.sh

# Times every path, or some: make benchmark ARGS="--size 1920x1080 --only process"
benchmark: build
	$(TOOLS) go run ./internal/benchmark $(ARGS)

test:
	@scripts/setup.sh test
	$(TOOLS) go test -timeout 20m ./...
	$(TOOLS) go test -C learn ./...

lint: lint-setup
	@$(TOOLS); unformatted=$$(gofmt -l $$(git ls-files -co --exclude-standard '*.go')) && test -z "$$unformatted" \
		|| { echo "run make format: $$unformatted" >&2; exit 1; }
	$(TOOLS) golangci-lint run ./...
	$(TOOLS); cd learn && golangci-lint run ./...
	$(TOOLS) biome ci --error-on-warnings .
	$(TOOLS) tsc --project jsconfig.json

format: lint-setup
	$(TOOLS) golangci-lint fmt ./...
	$(TOOLS); cd learn && golangci-lint fmt ./...
	$(TOOLS) biome check --write .

# Fails if the generated files are not what their generators write.
check-generated: lint-setup
	@$(TOOLS); state() { git ls-files -zco --exclude-standard | xargs -0 cksum 2>&1; }; \
		before=$$(state) && go generate ./... && test "$$before" = "$$(state)" \
		|| { echo "go generate failed, or changed files:" >&2; git status --short; exit 1; }

test-arm64: lint-setup
	$(TOOLS) GOARCH=arm64 CGO_ENABLED=0 go test -exec qemu-aarch64-static ./internal/kernel/... ./internal/plane

lint-setup:
	@scripts/setup.sh lint

clean:
	rm -rf adaflow dist .tools .ci/node_modules
