"""An autograder for Gradescope: build its zip, and grade one submission from inside it."""

import json
import re
import sys
import sysconfig
from contextlib import ExitStack
from importlib import metadata
from pathlib import Path
from typing import Any

from lecturekit.errors import SheetError
from lecturekit.grading.exam import prepare
from lecturekit.grading.limits import MB, Limits
from lecturekit.grading.marking import workers_for
from lecturekit.grading.results.grades import Marks, settle
from lecturekit.grading.results.pages import TEMPLATES, diagnoses
from lecturekit.grading.running.statements import imports_of
from lecturekit.grading.sandbox import confining
from lecturekit.grading.submissions.archives import list_entries
from lecturekit.grading.submissions.choosing import choose
from lecturekit.grading.versions import Versions
from lecturekit.sheets.files import package_files, requirements, write_whole, zipped
from lecturekit.sheets.questions import check_format
from lecturekit.sheets.solution import load
from lecturekit.sheets.versions import kept_versions

FORMAT = 1  # of settings.json
LIMITS = Limits(memory=256 * MB, whole=40)  # a run has 768 MB, and 10 minutes on half a core
UNUSED = {"jupyterlab", "lecturekit"}  # one is not needed, and the other is in the zip


def build_autograder(solution: Path, target: Path, sealed: bool = False) -> float:
    """Pack the solution, this very lecturekit and one seed for everybody. Returns the points.

    Those of written questions are left out. With `sealed`, students see their marks only once the
    grades are published.
    """
    if target.suffix != ".zip":
        raise SheetError(f"--out must name a .zip file, not {target}.")
    exam = prepare(load(solution), None, Limits())
    settings = {"format": FORMAT, "sheet": exam.sheet, "seed": exam.seed, "exam": sealed}
    files: dict[str, str | bytes] = {
        "setup.sh": TEMPLATES.get_template("setup.sh").render(
            python=sysconfig.get_python_version()
        ),
        "run_autograder": TEMPLATES.get_template("run_autograder").render(),
        "requirements.txt": _requirements(imports_of(exam.solution)),
        "settings.json": json.dumps(settings),
        f"sheet/{exam.sheet}.ipynb": solution.read_bytes(),
        **{f"sheet/{Path(name).as_posix()}": content for name, content in exam.files.items()},
        **package_files(),
    }
    for folder in (path.parent for path in kept_versions(exam.path)):
        for path in filter(Path.is_file, sorted(folder.rglob("*"))):
            files[f"sheet/{path.relative_to(folder.parents[2]).as_posix()}"] = path.read_bytes()
    write_whole(target, zipped(files.items(), scripts=("setup.sh", "run_autograder")))
    return sum(points for name, points in exam.points.items() if name not in exam.models)


def run(root: Path) -> None:
    """Grade root/submission into root/results/results.json, from the zip in root/source."""
    source = root / "source"
    settings = json.loads((source / "settings.json").read_bytes())
    check_format(settings["format"], source / "settings.json", FORMAT)
    solution = load(source / "sheet" / f"{settings['sheet']}.ipynb")
    exam = prepare(solution, settings["seed"], LIMITS)
    with ExitStack() as stack:
        entries = [e for e in list_entries(root / "submission", [], stack) if e.parts[-1]]
        choice = choose(entries, exam) if entries else None
        workers = stack.enter_context(workers_for(exam, not confining.obstacle(), [root]))
        document, versions = choice.document if choice else None, Versions(exam, [])
        marks = versions.mark(document, workers) if document else Marks()
    exam = versions.of(document).exam
    told = diagnoses(marks, exam)
    marks.results = [result for result in marks.results if result.name not in exam.models]
    grade = settle("", choice, marks, {})
    manual = [
        f"`{name}` ({exam.points[name]:g} points) is left to manual grading, and not counted here."
        for name in exam.models
    ]
    visibility = "after_published" if settings.get("exam") else "visible"
    tests = [
        {
            "name": name,
            "score": round(score, 4),
            "max_score": exam.points[name],
            "output": told[name].text,
            "output_format": "text",
            "visibility": visibility,
        }
        for name, score in grade.scores.items()
    ]
    how = f"Status: {grade.status}. Confinement: {workers.confinement}."
    results: dict[str, Any] = {
        "score": round(grade.score or 0, 2),  # Gradescope has no blank score
        "output": "\n".join([*grade.reasons, *marks.faults, *manual, how]),
        "output_format": "text",
        "visibility": visibility,
        "tests": tests,
    }
    write_whole(root / "results" / "results.json", json.dumps(results, indent=1))


def _requirements(imports: list[str]) -> str:
    """What lecturekit needs and what the sheet imports, in the versions that are installed here."""
    names = {re.split(r"[^\w.-]", line)[0] for line in requirements()}
    providers = metadata.packages_distributions()
    names.update(*(providers.get(re.split(r"\W", line)[1], []) for line in imports))
    return "".join(f"{name}=={metadata.version(name)}\n" for name in sorted(names - UNUSED))


if __name__ == "__main__":
    run(Path(sys.argv[1]).resolve())
