"""An autograder for Gradescope: build its zip, and grade one submission from inside it."""

import json
import re
import sys
import sysconfig
from contextlib import ExitStack
from importlib import metadata
from pathlib import Path
from typing import Any

from gradekit.errors import SheetError
from gradekit.files import write_whole, zipped
from gradekit.grading.automatic.autograde import autograde, workers_for
from gradekit.grading.automatic.control import run_control
from gradekit.grading.automatic.earlier_versions import Versions
from gradekit.grading.key.answer_key import AnswerKey, make_key
from gradekit.grading.limits import MB, Limits
from gradekit.grading.results.grades import Marks, settle
from gradekit.grading.results.report import TEMPLATES, diagnoses
from gradekit.grading.running.statements import imports_of
from gradekit.grading.sandbox import confining
from gradekit.grading.submissions.archives import list_entries
from gradekit.grading.submissions.choosing import ChosenWork, find_files, read_work
from gradekit.installed import package_files, requirements
from gradekit.notebooks import built_copies, is_built_as_exam
from gradekit.stored import stored_json
from gradekit.versions import kept_versions

FORMAT = 1  # of settings.json
LIMITS = Limits(memory=256 * MB, whole=40)  # a run has 768 MB, and 10 minutes on half a core
RECEIVED = "Your notebook was received. You will see your marks when the grades are published."
UNUSED = {"jupyterlab", "lecturekit"}  # one is not needed, and the other is in the zip


def build_autograder(solution: Path, target: Path, is_exam: bool) -> float:
    """Pack the solution, this lecturekit and one seed for everybody, and return the points.

    Written questions' points are left out. In an exam, students see their marks only once the
    grades are published.
    """
    if target.suffix != ".zip":
        raise SheetError(f"--out must name a .zip file, not {target}.")
    key = make_key(solution, None, Limits())
    for name, cause in run_control(key, not confining.obstacle()).items():
        raise SheetError(f"{solution.name}: question `{name}` cannot be graded fairly. {cause}")
    settings = {"format": FORMAT, "sheet": key.sheet, "seed": key.seed, "exam": is_exam}
    files: dict[str, str | bytes] = {
        "setup.sh": TEMPLATES.get_template("setup.sh").render(
            python=sysconfig.get_python_version()
        ),
        "run_autograder": TEMPLATES.get_template("run_autograder").render(),
        "requirements.txt": _requirements(imports_of(key.solution)),
        "settings.json": json.dumps(settings),
        f"sheet/{key.sheet}.ipynb": solution.read_bytes(),
        **{f"sheet/{Path(name).as_posix()}": content for name, content in key.files.items()},
        **package_files(),
    }
    for folder in (path.parent for path in kept_versions(key.path)):
        for path in filter(Path.is_file, sorted(folder.rglob("*"))):
            files[f"sheet/{path.relative_to(folder.parents[2]).as_posix()}"] = path.read_bytes()
    write_whole(target, zipped(files.items(), scripts=("setup.sh", "run_autograder")))
    return sum(points for name, points in key.points.items() if name not in key.models)


def was_an_exam(solution: Path) -> bool:
    """Return whether this sheet was released as an exam, or is built as one beside its solution."""
    return any(kept.is_exam for kept in kept_versions(solution).values()) or any(
        is_built_as_exam(folder, solution.stem) for folder in built_copies(solution)
    )


def run(root: Path) -> None:
    """Grade root/submission into root/results/results.json, from the zip in root/source."""
    source = root / "source"
    with stored_json(source / "settings.json", FORMAT, "Build the zip again.") as settings:
        sheet, seed = settings["sheet"], settings["seed"]
    for private in source / "sheet", source / "settings.json":
        private.chmod(0o700)  # without Landlock, students' code runs as another user
    key = make_key(source / "sheet" / f"{sheet}.ipynb", seed, LIMITS)
    with ExitStack() as stack:
        entries = [e for e in list_entries(root / "submission", [], stack) if e.parts[-1]]
        choice = read_work(find_files(entries), key) if entries else None
        workers = stack.enter_context(workers_for(key, True, [root]))
        document, versions = choice.document if choice else None, Versions(key, [])
        version, marks = versions.of(document), Marks()
        if document:
            versions.unfair_questions(version, workers)  # first, while no worker takes up memory
            marks = versions.flag_differences(
                autograde(document, version.key, workers), document, workers
            )
    results = _results(choice, marks, version.key, workers.confinement)
    if settings.get("exam") or (document and document.shows_exam):
        results = _hidden(results, is_readable=bool(document))
    write_whole(root / "results" / "results.json", json.dumps(results, indent=1))


def _results(
    choice: ChosenWork | None, marks: Marks, key: AnswerKey, confinement: str
) -> dict[str, Any]:
    told = diagnoses(marks, key)
    marks.results = [result for result in marks.results if result.name not in key.models]
    grade = settle("", choice, marks, {})
    manual = [
        f"`{name}` ({key.points[name]:g} points) is left to manual grading, and not counted here."
        for name in key.models
    ]
    tests = [
        {"name": name, "score": round(score, 4), "max_score": key.points[name]}
        | _shown(told[name].text, "visible")
        for name, score in grade.scores.items()
    ]
    how = f"Status: {grade.status}. Confinement: {confinement}."
    notes = "\n".join([*grade.reasons, *marks.faults, *manual, how])
    score = round(grade.score or 0, 2)  # Gradescope has no blank score
    return {"score": score, "tests": tests} | _shown(notes, "visible")


def _hidden(results: dict[str, Any], is_readable: bool) -> dict[str, Any]:
    """Hide every verdict. The top-level output is always shown, so its text moves into a test."""
    notes = {"name": "Notes", "score": 0, "max_score": 0, "output": results["output"]}
    tests = [
        test | _shown(test["output"], "after_published") for test in [*results["tests"], notes]
    ]
    output = RECEIVED if is_readable else results["output"]
    return results | {"tests": tests} | _shown(output, "after_published")


def _shown(output: str, visibility: str) -> dict[str, str]:
    return {"output": output, "output_format": "text", "visibility": visibility}


def _requirements(imports: list[str]) -> str:
    """List the libraries that lecturekit and the sheet need, in the versions installed here."""
    names = {re.split(r"[^\w.-]", line)[0] for line in requirements()}
    providers = metadata.packages_distributions()
    names.update(*(providers.get(re.split(r"\W", line)[1], []) for line in imports))
    return "".join(f"{name}=={metadata.version(name)}\n" for name in sorted(names - UNUSED))


if __name__ == "__main__":
    run(Path(sys.argv[1]).resolve())
