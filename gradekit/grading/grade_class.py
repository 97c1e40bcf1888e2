"""`lecturekit grade`: the steps for a whole class, and the steps for one submission."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from threading import Lock

from gradekit.grading.automatic.autograde import judge_answers, run_notebook, workers_for
from gradekit.grading.class_inputs import ClassInputs, read_inputs
from gradekit.grading.class_results import Summary, begin_results, write_results
from gradekit.grading.final_grades import FinalGrades
from gradekit.grading.job import Job, refuse_bad_options
from gradekit.grading.parallel import in_parallel
from gradekit.grading.results.feedback_zip import FeedbackZip
from gradekit.grading.results.grades import Grade, Marks
from gradekit.grading.results.store import Store
from gradekit.grading.results.student_feedback import StudentFeedback
from gradekit.grading.sandbox.starting import FreshWorkers
from gradekit.grading.submissions.choosing import find_files, read_work
from gradekit.grading.submissions.owners import Submission


@dataclass(frozen=True)
class ClassRun:
    """What all the submissions of one run share."""

    inputs: ClassInputs
    workers: FreshWorkers
    final_grades: FinalGrades
    store: Store
    feedback_zip: FeedbackZip
    summary: Summary
    lock: Lock = field(default_factory=Lock)  # notebooks run side by side, but write in turn


def grade_class(job: Job) -> Summary:
    """Read all inputs, grade the submissions on all cores, and write the class's files."""
    refuse_bad_options(job)
    summary = Summary()
    store = Store(job.out, job.solution.stem, summary.notices)
    with ExitStack() as stack:
        inputs = read_inputs(job, store, summary.notices, stack)
        private = [job.submissions, job.out, *job.lists]
        workers = stack.enter_context(workers_for(inputs.key, not job.unconfined, private))
        final_grades = FinalGrades(store, inputs.key, inputs.flags, inputs.overrides)
        feedback_zip = FeedbackZip(inputs.submissions, inputs.lists.in_book)
        summary.confinement = workers.confinement
        begin_results(store, summary, inputs)
        run = ClassRun(inputs, workers, final_grades, store, feedback_zip, summary)
        in_parallel(partial(grade_submission, run), inputs.submissions, job.jobs, workers.stop)
    summary.notices += final_grades.close(job.command)
    write_results(store, summary, inputs, feedback_zip)
    return summary


def grade_submission(run: ClassRun, submission: Submission) -> None:
    """Find, read, run, judge, adjust and write one student's work."""
    student, versions = submission.student, run.inputs.versions

    files = find_files(submission.entries)  # 1. find
    choice = read_work(files, versions.today)  # 2. read
    document, key = choice.document, versions.of(choice.document).key

    basis = versions.basis(document, run.workers.confinement)
    marks = run.store.marks(student, basis)  # from an earlier run, if nothing has changed
    if document and not marks:
        runs = run_notebook(document, key, run.workers)  # 3. run
        marks = judge_answers(runs, document, key)  # 4. judge
        marks = versions.flag_differences(marks, document, run.workers)
        _keep(run, student, basis, marks)

    with run.lock:
        grade, feedback = run.final_grades.grade(submission, choice, marks, key)  # 5. adjust
        _write(run, grade, feedback)  # 6. write


def _keep(run: ClassRun, student: str, basis: str, marks: Marks) -> None:
    with run.lock:
        run.summary.marked += 1
        if not (marks.lost or run.workers.is_stopped):  # or a killed worker cut them short
            run.store.keep(student, basis, marks)


def _write(run: ClassRun, grade: Grade, feedback: StudentFeedback) -> None:
    run.store.write_page(run.inputs.pages[grade.student], feedback.html)
    run.feedback_zip.add(grade, feedback)
    run.summary.grades.append(grade)
