PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
LECTURE ?= 01
FROM = $(if $(COURSE),--course "$(COURSE)")
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
# The tests start hundreds of interpreters, which should not each compile the package.
TESTING := $(ONE_THREAD) PYTHONDONTWRITEBYTECODE=
TEST_OPTIONS := -q --tb=short -n auto --maxprocesses 4 --dist loadfile
PYTEST := $(TESTING) "$(BIN)/python" -m pytest $(TEST_OPTIONS)
# `make test-oldest PART=course` runs only these. So do `test-newest` and `test-conda`.
COURSE_TESTS := notebooks solutions tests/course/test_course_sheets.py
TESTS = $(if $(PART),$(COURSE_TESTS))
# The same tests in the environment build/NAME, whose programs come first on the path.
pytest_in = PATH="$(CURDIR)/build/$(1)/bin:$$PATH" $(TESTING) build/$(1)/bin/python -m pytest $(TEST_OPTIONS) $(TESTS)
from_conda = rm -rf build/$(1) && micromamba create -q -y -p "$(CURDIR)/build/$(1)" -c conda-forge $(2)
OLDEST_PYTHON := 3.11

.PHONY: lab present slides site install setup test test-browser test-wheel test-kernels test-mutants test-slow
.PHONY: test-windows test-windows-all test-conda test-oldest test-newest test-spawn test-all
.PHONY: lint lint-workflow refresh bench pins
.PRECIOUS: .venv/has-%

lab: .venv/has-course
	"$(BIN)/lecturekit" lab -- $(OPTIONS)

present: .venv/has-teach
	"$(BIN)/lecturekit" present "$(LECTURE)" -- $(OPTIONS)

slides: .venv/has-teach build/node_modules
	"$(BIN)/python" -m tools.slides $(FROM)

site: .venv/has-teach build/node_modules
	"$(BIN)/python" -m tools.site $(FROM) $(if $(SOLUTIONS),--solutions)

install: .venv/has-course

setup: .venv/has-dev

test: .venv/has-test
	$(PYTEST)

test-browser: .venv/has-dev slides site
	$(PYTEST) -m browser tests/browser

test-wheel: .venv/has-test
	$(PYTEST) -m wheel tests/test_wheel.py

test-kernels: .venv/has-test
	$(PYTEST) --dist load -m kernels tests/gradekit/grading

test-mutants: .venv/has-test
	$(PYTEST) --dist load -m mutation tests/course/test_mutants.py

test-slow: .venv/has-test
	$(PYTEST) --dist load -m slow tests

test-windows: .venv/has-test
	$(ONE_THREAD) tools/windows.sh $(TEST_OPTIONS) --dist load -m slow tests/test_whole_job.py
	$(ONE_THREAD) tools/windows.sh $(TEST_OPTIONS) notebooks/02_impurity.ipynb notebooks/09_dbscan.ipynb notebooks/16_feature_effects.ipynb

# Without tests/gradekit, which starts hundreds of Pythons. Under Wine, each takes ten seconds.
test-windows-all: test-windows
	$(ONE_THREAD) tools/windows.sh $(TEST_OPTIONS) $(COURSE_TESTS) lecturekit tests/lecturekit

test-conda:
	rm -rf build/conda
	micromamba create -q -y -p "$(CURDIR)/build/conda" -f environment.yml
	$(call pytest_in,conda)
	$(call pytest_in,conda) --dist load -m slow tests/test_whole_job.py

test-oldest: .venv/has-test
	$(call from_conda,oldest,python=$(OLDEST_PYTHON))
	uv pip install -q --python build/oldest --resolution lowest-direct -e ".[teach,test]"
	$(call pytest_in,oldest)

test-newest: .venv/has-test
	$(call from_conda,newest,python)
	@# `make lab` must find a wheel for every pinned version, or it would compile NumPy.
	uv pip install -q --python build/newest --dry-run --only-binary :all: -c constraints.txt -r pyproject.toml
	@# lime needs scikit-image only for pictures, and a new Python would compile it for minutes.
	echo scikit-image | uv pip install -q --python build/newest --excludes - -e ".[teach,test]"
	$(call pytest_in,newest)

test-spawn: .venv/has-test
	$(PYTEST) --like-macos

test-all:
	$(MAKE) --keep-going test-oldest test-newest test-conda test-spawn test-windows-all

lint-workflow:
	$(call from_conda,actionlint,actionlint shellcheck)
	PATH="$(CURDIR)/build/actionlint/bin:$$PATH" actionlint
	build/actionlint/bin/shellcheck .ci/run tools/windows.sh

lint: .venv/has-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

refresh: .venv/has-course
	$(ONE_THREAD) "$(BIN)/python" -m tools.refresh notebooks/*.ipynb solutions/*.ipynb
	$(ONE_THREAD) "$(BIN)/lecturekit" build

bench: .venv/has-test
	$(ONE_THREAD) "$(BIN)/python" -m benchmarks $(ONLY)

pins: | .venv/pyvenv.cfg
	"$(BIN)/python" -m pip install -q uv
	"$(BIN)/uv" pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make pins" -o constraints.txt

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("The course needs Python 3.11 or newer. Name one: make lab PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	"$(BIN)/python" -m pip install -c constraints.txt -e ".$(if $(filter-out course,$*),[$*])"
	touch $@ .venv/has-course $(if $(filter dev,$*),.venv/has-teach .venv/has-test)

build/node_modules:
	@command -v npm >/dev/null || { echo "Slides and the site fetch reveal.js and MathJax with npm. Install Node.js first."; exit 1; }
	mkdir -p build
	npm install --prefix build --no-save --no-audit --no-fund --ignore-scripts reveal.js@5.2.1 mathjax@3.2.2
