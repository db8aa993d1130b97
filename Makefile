PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# One more than two cores, since the tests of real windows mostly wait.
WORKERS ?= 3
PYTEST := $(BIN)/python -m pytest --numprocesses $(WORKERS) --dist worksteal
COMPILED := $(abspath $(VENV))/compiled
RELEASE ?= $(abspath $(VENV))/release-0.2
STEP_LOOP := $(wildcard simcore/engine/physics/loop/*.p* simcore/geometry/maths.p*) simcore/engine/physics/layout.py

.PHONY: demo test release check lint surface bench soak memcheck fuzz compiled platforms installs clean

demo: $(VENV)/.installed
	$(BIN)/simcore run replays/bridge.sim.toml -o demo.replay
	$(BIN)/simcore verify demo.replay

test: $(VENV)/.dev $(if $(shell command -v npm),node_modules/.installed)
	$(PYTEST)

# The tests that are too slow for every change. Only some: `make release TESTS=tests/project/test_manual.py`.
release: $(VENV)/.dev
	$(PYTEST) -m release $(TESTS)

# Lint and the quick tests.
check: lint
	$(PYTEST) -m "not (slow or browser or cluster or release)"

lint: $(VENV)/.dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/biome check --error-on-warnings
	node_modules/.bin/tsc

surface: $(VENV)/.dev
	PYTHONPATH=tests $(BIN)/python -m support.surface | LC_ALL=C sort -u -o tests/surface.txt - tests/surface.txt

# Of the compiled build, which is what users install. One at a time: `make bench BENCH=hero`; add PLAIN=1 for plain code.
BENCH ?= starting recording long_runs stepping hero games water environments diffing passing tracing suite importing viewing frame_rate serving uploads batch chipmunk_share scaling searching programs pages rewinding isolation picture picture_arcade agreement
bench: $(if $(PLAIN),$(VENV)/.dev,$(COMPILED)) $(if $(filter hero programs rewinding picture_arcade,$(BENCH)),.venv-arcade/.installed) $(if $(filter agreement,$(BENCH)),$(VENV)/.box2d) $(if $(filter stepping games water passing,$(BENCH)),$(RELEASE))
	@for name in $(BENCH); do echo "== $$name"; RELEASE=$(RELEASE) $(if $(PLAIN),,PYTHONSAFEPATH=1 PYTHONPATH=$(COMPILED):$(CURDIR)/benchmarks) $(BIN)/python benchmarks/$$name.py || exit; done

# The property tests, at length.
soak: $(VENV)/.dev
	SIMCORE_SOAK_TICKS=2000000 $(BIN)/python -m pytest tests/engine/test_hero_properties.py
	SIMCORE_SOAK_SEEDS=10 $(BIN)/python -m pytest tests/engine -m seeded
	SIMCORE_SOAK_REWINDS=20000 $(BIN)/python -m pytest -rP tests/engine/test_snapshots.py -k many_rewinds

# Rewinds under valgrind. Python itself reads uninitialised memory, so only bad reads, writes and frees count.
memcheck: $(VENV)/.dev
	PYTHONMALLOC=malloc SIMCORE_SOAK_REWINDS=$(or $(REWINDS),600) valgrind --quiet --error-exitcode=1 \
		--undef-value-errors=no --suppressions=tests/support/valgrind.supp \
		$(BIN)/python -m pytest tests/engine/test_snapshots.py -k "many_rewinds or dropped or hash_table"

# Three minutes for each parser.
fuzz: $(VENV)/.dev
	SIMCORE_FUZZ_SECONDS=180 $(BIN)/python -m pytest -rP -m release tests/project/test_fuzz.py

compiled: $(COMPILED)
	VENV=$(VENV) .ci/compiled

platforms: $(VENV)/.dev
	VENV=$(VENV) .ci/platforms

installs:
	PYTHON=$(PYTHON) .ci/installs

clean:
	rm -rf $(VENV) .venv-arcade .venv-ce .venv-pyglet15 node_modules build *.egg-info demo.replay simcore/engine/physics/*.so

$(VENV)/.installed: pyproject.toml constraints.txt setup.py tools/build_loop.py $(STEP_LOOP)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "simcore needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.installed
	$(INSTALL) --editable ".[dev]"
	touch $@

# simcore as `pip install .` builds it, with the tick compiled by mypyc. It takes a minute or two.
$(COMPILED): setup.py $(shell find simcore cli tools -type f -not -name '*.pyc' -not -name '*.so') | $(VENV)/.dev
	rm -rf $@
	$(INSTALL) --no-deps --target $@ .

# Release 0.2, compiled likewise, which some benchmarks compare with.
$(RELEASE): | $(VENV)/.dev
	$(INSTALL) --no-deps --target $@ git+file://$(CURDIR)@e93b32c

# Only one benchmark needs Box2D, which has no wheel for some Pythons.
$(VENV)/.box2d: $(VENV)/.installed
	$(INSTALL) Box2D
	touch $@

# Game libraries that cannot share simcore's environment: .venv-arcade, .venv-ce and .venv-pyglet15.
.venv-%/.installed: tests/environments/%.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --requirement $<
	touch $@

# The JavaScript's linter and type checker, and the engines that tests/web uses.
node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund --silent
	touch $@
