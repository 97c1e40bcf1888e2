"""Mark a submission against the version of the sheet that it answers, or flag what differs."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import isclose
from pathlib import Path

from gradekit.errors import SheetError
from gradekit.files import digest, has_digest
from gradekit.grading.automatic.autograde import autograde
from gradekit.grading.automatic.control import run_control
from gradekit.grading.key.answer_key import AnswerKey, make_key
from gradekit.grading.key.solution import code_cells, read_solution
from gradekit.grading.results.grades import Marks
from gradekit.grading.sandbox.starting import FreshWorkers
from gradekit.grading.submissions.documents import Document
from gradekit.installed import course_root
from gradekit.sheets.questions import Question
from gradekit.sheets.solution_markers import without_solutions
from gradekit.versions import asked, cell_digest, digests, kept_versions, lines

DIFFERS = "The notebook is another version of the sheet, in which this question differs."
NOT_ASKED = "The notebook is an earlier version of the sheet, which does not have this question."
BETTER_TODAY = "It was marked by the version that the student had, and would earn more by today's."


@dataclass(frozen=True)
class Version:
    key: AnswerKey  # has today's questions, but the student's own where those differ
    changed: set[str] = field(default_factory=set)
    flags: dict[str, str] = field(default_factory=dict)  # what cannot be marked as it was asked
    original: AnswerKey | None = None  # the earlier version as it was, if the student had one


class Versions:
    """The versions of one sheet. Call `of` for every submission before marking any of them."""

    def __init__(self, today: AnswerKey, notices: list[str]) -> None:
        self.today, self._notices = today, notices
        self._asked = asked(today.handout, today.questions)
        self._cells = {today.path: {cell_digest(cell.source) for cell in today.handout}}
        for path, kept in kept_versions(today.path).items():
            self._cells[path] = {*kept.cells.split()}
        self._code: dict[Path, set[str]] = {}
        self._loaded: dict[Path, Version | None] = {today.path: None}
        self._controls, self._lock = dict[Path, dict[str, str]](), threading.Lock()

    @property
    def earlier(self) -> list[AnswerKey]:
        """The keys of the earlier versions that somebody has answered."""
        return [one.key for one in self._loaded.values() if one and one.key is not self.today]

    def for_the_class(self) -> AnswerKey:
        """Return today's key, with the questions that only the earlier versions in use have."""
        key = self.today
        for old in self.earlier:
            gone = [one for one in old.questions if one.name not in key.columns]
            prompts, models = old.prompts | key.prompts, old.models | key.models
            key = replace(key, earlier=[*key.earlier, *gone], prompts=prompts, models=models)
            self._notices.append(f"Some notebooks are marked by an earlier version: {old.path}.")
        return key

    def of(self, document: Document | None) -> Version:
        """Return the version that a document answers: by its metadata, or else by its cells."""
        if not document or document.version in self.today.versions:
            return Version(self.today)
        if document.version:
            named = (path for path in self._cells if path.parent.name == document.version)
            if not (path := next(named, None)):
                self._refuse_the_installed_course(document)
            path = path or self.today.path
        else:
            path = self._most_like(document)
        if path not in self._loaded:
            self._loaded[path] = None
            try:
                old = make_key(path, self.today.seed, self.today.limits)
                self._loaded[path] = self._beside_today(old)
            except (SheetError, OSError) as error:
                self._notices.append(f"The earlier version {path} cannot be used: {error}")
        unknown = dict.fromkeys(self._differing(document), DIFFERS)
        return self._loaded[path] or Version(self.today, flags=unknown)

    def _most_like(self, document: Document) -> Path:
        """Return the version with the most cells in common, and then the most lines of given code.

        The lines are needed because a cell's digest takes `makers[0](4)` for a link.
        """
        cells = {cell_digest(cell.text) for cell in document.seen}
        shared = {path: len(cells & digests) for path, digests in self._cells.items()}
        best = [path for path in shared if shared[path] == max(shared.values())]
        if len(best) == 1:
            return best[0]
        code = {*lines(document.cells.values())}
        return max(best, key=lambda path: len(code & self._given_code(path)))

    def _given_code(self, solution: Path) -> set[str]:
        if solution not in self._code:
            cells = code_cells(read_solution(solution)).values()
            self._code[solution] = {*lines(map(without_solutions, cells))}
        return self._code[solution]

    def basis(self, document: Document | None, confinement: str) -> str:
        """Return a digest of all that a document's marks depend on."""
        version = self.of(document)
        keys = self.today.fingerprint, version.key.fingerprint
        return digest(repr((keys, sorted(version.flags), confinement, document)).encode())

    def flag_differences(self, marks: Marks, document: Document, workers: FreshWorkers) -> Marks:
        """Flag the lost points that may be the fault of the sheet, or of a change to it."""
        version, flags = self.of(document), dict(marks.flags)
        unfair = self.unfair_questions(version, workers)
        for question, result in zip(version.key.questions, marks.results, strict=False):
            if question.name in unfair and not result.is_done:
                flags[question.name] = unfair[question.name]
            is_sure = result.status == "passed" and question.kind != "quiz"  # a letter can be luck
            if question.name in version.flags and not is_sure:
                flags[question.name] = version.flags[question.name]
        flags |= dict.fromkeys(self._better_today(marks, document, workers), BETTER_TODAY)
        return replace(marks, flags=flags)

    def _better_today(
        self, marks: Marks, document: Document, workers: FreshWorkers
    ) -> Iterator[str]:
        """Yield the questions that earn more by today's key, since the old key may be wrong."""
        version, failed = self.of(document), {}
        for question, result in zip(version.key.questions, marks.results, strict=False):
            name = question.name
            is_old = name in version.changed or (version.changed and name in marks.stand_ins)
            if is_old and result.status == "failed" and name in self.today.points:
                failed[name] = question, result.score / result.points
        results = autograde(document, self.today, workers).results if failed else []
        for question, result in zip(self.today.questions, results, strict=False):
            own, share = failed.get(question.name, (question, 1))
            chosen = marks.values.get(question.name, "")
            is_more = result.score / result.points > share + 1e-9
            if is_more and _meant(own, chosen, document) == _meant(question, chosen, document):
                yield question.name

    def _refuse_the_installed_course(self, document: Document) -> None:
        """Refuse to grade an instructor's edited sheet with the installed course's solution."""
        is_installed = self.today.path.is_relative_to(course_root() / "solutions")
        is_at_home = Path.cwd().is_relative_to(course_root())
        if is_installed and not is_at_home and self.today.sheet in document.sheets:
            raise SheetError(
                f"Some students answered a version of {self.today.sheet} that the installed "
                f"course's solution does not know ({self.today.path}). If you edited the sheet, "
                "give the path of your own solution notebook. If you did not, make a copy with "
                "`lecturekit init DIR --solutions` and grade with that: every question that "
                "differs is then flagged."
            )

    def unfair_questions(self, version: Version, workers: FreshWorkers) -> dict[str, str]:
        """Return the questions that their own solution fails, with the cause."""
        today = self._control(self.today, workers)
        earlier = self._control(version.original, workers) if version.original else {}
        unchanged = {name: cause for name, cause in today.items() if name not in version.changed}
        return unchanged | {name: earlier[name] for name in version.changed & earlier.keys()}

    def _control(self, key: AnswerKey, workers: FreshWorkers) -> dict[str, str]:
        """Run the control once, when a notebook first needs it."""
        with self._lock:
            if key.path not in self._controls:
                self._controls[key.path] = run_control(key, workers.confinement != "none")
                for name, cause in self._controls[key.path].items():
                    self._notices.append(f"Whoever loses points on `{name}` is flagged. {cause}")
        return self._controls[key.path]

    def _beside_today(self, old: AnswerKey) -> Version:
        """Combine an earlier key with today's, which counts for the unchanged questions."""
        today, then = self.today, asked(old.handout, old.questions)
        changed, code_changed = set[str](), False
        other_files = digests(old.files) != digests(today.files)
        for question in old.questions:
            rests_on_code = question.kind in ("code", "value")
            other_ground = rests_on_code and (code_changed or other_files)
            if other_ground or then[question.name] != self._asked.get(question.name):
                changed.add(question.name)
                code_changed |= question.kind == "code"
        if not changed and old.points == today.points:
            return Version(today)
        # With the same total, a student keeps their own version's points and questions.
        is_same_total = isclose(old.total, today.total)
        points = old.points if is_same_total else today.points
        by_name = {one.name: one for one in today.questions}
        by_name |= {one.name: one for one in old.questions if one.name in changed}
        key = replace(
            old,
            questions=[replace(by_name[name], points=worth) for name, worth in points.items()],
            practice=today.practice | {k: v for k, v in old.practice.items() if k in changed},
            values=today.values | {k: v for k, v in old.values.items() if k in changed},
            prompts=today.prompts | old.prompts,
            models={k: v for k, v in (old.models | today.models).items() if k in points},
        )
        flags = dict.fromkeys(changed & key.models.keys() & today.models.keys(), DIFFERS)
        flags |= dict.fromkeys(points.keys() - then, NOT_ASKED)
        return Version(key, changed, flags, old)

    def _differing(self, document: Document) -> Iterator[str]:
        """Yield the questions whose text the document lacks. Its own version is not known."""
        had = {*lines(text for cell in document.seen for text in (cell.text, cell.printed))}
        text = {*lines([self.today.text])}
        if not document.version and len(had & text) <= len(text) / 3:
            return
        other_files = document.given is not None and not _are(document.given, self.today.files)
        for question in self.today.questions:
            wanted = self._asked[question.name]
            if question.is_drawn:  # its last line stands for the numbers, which an output shows
                shown = document.variant(question)
                wanted = [*wanted[:-1], *lines([shown.text])] if document.version else wanted[:-1]
            if not had.issuperset(wanted) or (other_files and question.kind == "value"):
                yield question.name


def _are(given: object, files: dict[str, bytes]) -> bool:
    """Return whether the digests in a notebook's metadata are those of these files."""
    if not isinstance(given, dict) or given.keys() != files.keys():
        return False
    return all(has_digest(content, str(given[name])) for name, content in files.items())


def _meant(quiz: Question, letters: str, document: Document) -> list[str | None]:
    options = document.variant(quiz).options
    return [options.get(letter) for letter in letters] if options else []
