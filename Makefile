FUNCTIONS := mcp rest discovery oauth-token oauth-register site worker
# Reads PDFs in a process of its own. It is installed beside the command and the functions that serve actions.
PROGRAMS := $(FUNCTIONS) pdf-text
TARGET := $(or $(CARGO_TARGET_DIR),target)
# Every build names the whole workspace, so that all of them share one set of compiled dependencies.
CARGO_FLAGS := --locked --workspace

# Must match the template's Architecture parameter.
ARCH ?= x86_64
# cargo-lambda cross-compiles, and links against a glibc old enough for Lambda.
ifeq ($(shell uname -sm),Linux $(subst arm64,aarch64,$(ARCH)))
BUILDER ?= cargo
else
BUILDER ?= cargo-lambda
endif

PYTHON_TOOLS := $(abspath $(TARGET))/python
export SAM_CLI_TELEMETRY := 0

.PHONY: run command test lint lint-other lambdas check-glibc deploy dist docs test-clients test-apps test-deploy test-load bench

run: command
	$(TARGET)/release/club-office serve --demo $(ARGS)

command:
	cargo build $(CARGO_FLAGS) --release --bin club-office --bin pdf-text

test:
	cargo build $(CARGO_FLAGS) --bins --tests
	cargo test $(CARGO_FLAGS) --test integration

lint:
	cargo fmt --all --check
	cargo clippy $(CARGO_FLAGS) --bins --tests -- -D warnings

# Dependencies, shell, JavaScript, TypeScript and Python. Needs cargo-deny, shellcheck, Node 22 or later and Python 3.
lint-other: tests/clients/node_modules tests/bench/peers/typescript/node_modules $(PYTHON_TOOLS)/lint
	cargo deny --locked check --hide-inclusion-graph bans licenses sources
	rustfmt --check --edition 2024 tests/bench/peers/rmcp/src/main.rs
	shellcheck .ci/run $$(git ls-files '*.sh')
	cd tests/clients && npm run --silent lint
	cd tests/bench/peers/typescript && npm run --silent check
	$(PYTHON_TOOLS)/lint/bin/ruff check --no-cache --line-length 120 $$(git ls-files '*.py')
	$(PYTHON_TOOLS)/lint/bin/mypy --strict --ignore-missing-imports --cache-dir $(TARGET)/mypy tests/bench/peers/python

# Rewrites docs/actions.md and the snapshots from the code. Read the diff.
docs:
	INSTA_UPDATE=always $(MAKE) test

lambdas:
ifeq ($(BUILDER),cargo)
	cargo build $(CARGO_FLAGS) --release $(PROGRAMS:%=--bin %)
	for name in $(PROGRAMS); do install -D $(TARGET)/release/$$name target/lambda/$$name/bootstrap || exit; done
else
	cargo lambda build $(CARGO_FLAGS) --release --$(subst _,-,$(ARCH)) --lambda-dir target/lambda $(PROGRAMS:%=--bin %)
endif
	for name in mcp rest; do cp target/lambda/pdf-text/bootstrap target/lambda/$$name/pdf-text || exit; done

check-glibc: lambdas
ifeq ($(BUILDER),cargo)
	infra/scripts/check-glibc.sh $(PROGRAMS:%=target/lambda/%/bootstrap)
endif

# `sam build` calls these.
build-McpFunction: artifact-mcp
build-RestFunction: artifact-rest
build-DiscoveryFunction: artifact-discovery
build-OauthTokenFunction: artifact-oauth-token
build-OauthRegisterFunction: artifact-oauth-register
build-SiteFunction: artifact-site
build-WorkerFunction: artifact-worker
artifact-%: check-glibc
	cp target/lambda/$*/* "$(ARTIFACTS_DIR)"

# An override would take the place of every answer that an earlier deployment saved.
deploy:
	ARCH=$(ARCH) BUILDER=$(BUILDER) sam build
	sam deploy --guided $(if $(wildcard samconfig.toml),,--parameter-overrides Architecture=$(ARCH))

dist: command check-glibc
	infra/scripts/make-dist.sh $(TARGET)/release/club-office $(ARCH) $(FUNCTIONS)

# The official clients, the conformance suite, schemathesis and the browser. Needs Node 22 or later, Python 3 and Chromium.
test-clients: tests/clients/node_modules $(PYTHON_TOOLS)/clients $(PYTHON_TOOLS)/schemathesis
	cargo build $(CARGO_FLAGS) --bins
	cd tests/clients && CLUB_OFFICE=$(abspath $(TARGET))/debug/club-office PYTHON=$(PYTHON_TOOLS)/clients/bin/python \
		SCHEMATHESIS=$(PYTHON_TOOLS)/schemathesis/bin/schemathesis npm test

# The real Claude Code, Codex and Gemini CLI, in a network namespace that has only loopback. Needs Linux, iproute2,
# and all that test-clients needs. The download is large, so this is run on demand.
test-apps: tests/apps/node_modules tests/clients/node_modules
	cargo build $(CARGO_FLAGS) --bins
	CLUB_OFFICE=$(abspath $(TARGET))/debug/club-office tests/apps/run.sh

# SAM's checks, a deployment to an emulator, and the archive. Needs Python 3. ARGS="suite install" adds more.
test-deploy: dist $(PYTHON_TOOLS)/sam $(PYTHON_TOOLS)/emulator
	PATH="$(PYTHON_TOOLS)/sam/bin:$(PYTHON_TOOLS)/emulator/bin:$$PATH" tests/deploy/run.sh $(ARGS)

# The benchmark's checks, without its peers: a server killed under load, and every kind of call over TLS. Needs openssl.
test-load:
	cargo build $(CARGO_FLAGS) --release --bins
	$(TARGET)/release/bench $(PEERS) load survey 500

%/node_modules: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund
	touch $@

$(PYTHON_TOOLS)/clients: tests/clients/oauth/requirements.txt
$(PYTHON_TOOLS)/schemathesis: tests/clients/rest/requirements.txt
$(PYTHON_TOOLS)/lint: tests/lint-requirements.txt
$(PYTHON_TOOLS)/sam: tests/deploy/sam-requirements.txt
$(PYTHON_TOOLS)/emulator: tests/deploy/emulator-requirements.txt
$(PYTHON_TOOLS)/%:
	python3 -m venv --clear $@
	$@/bin/pip install --quiet $(^:%=--requirement %) || { rm -r $@; exit 1; }

# The method is in docs/performance.md. ARGS picks parts and sizes, as in ARGS="survey 500".
PEERS := $(abspath $(TARGET))/peers
bench: tests/bench/peers/typescript/node_modules
	cargo build $(CARGO_FLAGS) --release --bins
	cargo build --locked --release --manifest-path tests/bench/peers/rmcp/Cargo.toml --target-dir $(PEERS)
	cd tests/bench/peers/typescript && npm run --silent build -- --outfile=$(PEERS)/server.cjs
	ln -sf "$$(node --print process.execPath)" $(PEERS)/node
	python3 -m venv $(PEERS)/python
	$(PEERS)/python/bin/pip install --quiet --requirement tests/bench/peers/python/requirements.txt
	cp tests/bench/peers/python/server.py $(PEERS)
	$(TARGET)/release/bench $(PEERS) $(ARGS)
