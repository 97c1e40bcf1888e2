"""The commands for sheets and grading. Each imports what it needs only when it runs."""

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from glob import glob
from io import TextIOWrapper
from pathlib import Path
from typing import TextIO

from gradekit.errors import SheetError

# Characters that a terminal would obey: control codes (except tab and newline) and bidi marks.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
EXAM_HELP = "as an exam: with no answers or hints, and checks that judge only an answer's form"


class CommandLine:
    """A program whose subcommands are functions. A function's docstring is its help text."""

    def __init__(self, program: str, description: str) -> None:
        self._parser = argparse.ArgumentParser(prog=program, description=description)
        self._commands = self._parser.add_subparsers(required=True, metavar="COMMAND")

    def command(self, run: Callable[[argparse.Namespace], int | None]) -> Callable[..., object]:
        """Add the command that the function `_name` runs, and return a way to add its arguments."""
        name, text = run.__name__.removeprefix("_"), run.__doc__
        parser = self._commands.add_parser(name, help=text, description=text)
        parser.set_defaults(run=run)
        return parser.add_argument

    def run(self, words: Sequence[str], **more: object) -> int:
        """Run the command that `words` name, and return its exit code."""
        for stream in sys.stdout, sys.stderr:
            # Name the characters that it cannot show. That handler is not for reading.
            if isinstance(stream, TextIOWrapper) and not stream.readable():
                stream.reconfigure(errors="namereplace")
        if sys.platform == "win32":  # its shells leave `marks/*` to the program
            words = [name for word in words for name in _expanded(word)]
        args = self._parser.parse_args(words, argparse.Namespace(**more))
        # nbformat would load this optional checker of web addresses. It takes a second, unused.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
        try:
            return args.run(args) or 0
        except (SheetError, OSError) as error:
            say(f"{self._parser.prog}: {error}", sys.stderr)
            return 2
        except KeyboardInterrupt:
            return 130


def _expanded(word: str) -> list[str]:
    """Return the paths that match a word with `*`, or else the word. No Windows name has a `*`."""
    return sorted(glob(word.replace("[", "[[]"))) or [word] if "*" in word else [word]


def add_commands(line: CommandLine) -> None:
    add = line.command(_new)
    add("path", type=Path, metavar="NOTEBOOK", help="such as solutions/kmeans.ipynb")

    add = line.command(_build)
    add("sources", nargs="*", type=Path, metavar="SOLUTION", help="default: solutions/")
    add("--out", type=Path, metavar="DIR", help="default: exercises/ beside solutions/")
    add("--exam", action="store_true", help=EXAM_HELP)
    add("--worked", action="store_true", default=None, help="let students ask for worked answers")

    add = line.command(_check)
    add("notebook", type=Path, metavar="NOTEBOOK", help="or a folder, for your progress on all")

    add = line.command(_release)
    add("folder", type=Path, metavar="DIR", help="give it again each week")
    add("sheets", nargs="+", metavar="SHEET", help="02 is that lecture and sheet; a path is one")
    add("--exam", action="store_true", help=EXAM_HELP)
    add("--worked", action="store_true", help="let students ask for worked answers")

    add = line.command(_update)
    add(
        "path", nargs="?", type=Path, default=Path(), metavar="NOTEBOOK", help="or a folder of them"
    )
    add("--from", dest="newer", type=Path, metavar="DIR", help="a newer hand-out, unpacked")

    add = line.command(_grade)
    add("sheet", metavar="SHEET", help="a stem such as 02_impurity, or a solution notebook")
    add("submissions", type=Path, metavar="SUBMISSIONS", help="a folder or a zip")
    add("--out", type=Path, required=True, metavar="DIR", help="give it again to resume or regrade")
    add("--gradebook", type=Path, metavar="FILE", help="a Canvas or Moodle sheet to fill in")
    add("--column", metavar="TITLE", help="the gradebook's column, where that is not clear")
    add("--roster", type=Path, metavar="FILE", help="a class list, to find who is missing")
    add("--encoding", type=str.lower, metavar="NAME", help="of class lists that are not Unicode")
    add("--seed", type=int, metavar="N", help="of the inputs; default: DIR's, or a new one")
    add("--seconds", type=float, metavar="S", help="the time limit of a call; default: DIR's, or 5")
    add("--jobs", type=int, metavar="N", help="notebooks at a time; default: one for each core")
    add("--unconfined", action="store_true", help="run students' code with all your rights")

    add = line.command(_mark)
    add("folder", type=Path, metavar="DIR", help="the --out of `lecturekit grade`")
    add("--marker", metavar="NAME", help="saved with each mark; default: your login name")
    add("--port", type=int, default=0, metavar="N", help="default: any free one")
    add("--no-browser", action="store_true", help="only print the page's address")
    add("--merge", type=Path, metavar="OTHER", help="only take in the marks of a copy of DIR")

    add = line.command(_term)
    add("folders", nargs="+", type=Path, metavar="DIR", help="grading folders, in the term's order")
    add("--out", type=Path, required=True, metavar="FILE", help="a .csv; the page goes beside it")
    add("--weights", metavar="W,W,...", help="one for each folder; default: as in the gradebook")
    add("--drop", type=int, default=0, metavar="N", help="leave out each student's N lowest sheets")
    add("--droppable", nargs="+", type=Path, metavar="DIR", help="default: all but the exams")
    add("--same", nargs="+", action="append", metavar="STUDENT", help="rows that are one person's")

    add = line.command(_gradescope)
    add("sheet", metavar="SHEET", help="a stem such as 02_impurity, or a solution notebook")
    add("--out", type=Path, default=Path("autograder.zip"), metavar="ZIP")
    add("--exam", action="store_true", help="show students nothing until grades are published")


def _new(args: argparse.Namespace) -> None:
    """Start a solution notebook for a sheet of your own."""
    from gradekit.authoring.new_sheet import scaffold

    path = scaffold(args.path)
    say(f'Created {path}. Edit it, then run: lecturekit build "{path}"')


def _build(args: argparse.Namespace) -> None:
    """Generate students' sheets from solution notebooks, or from folders of them."""
    from gradekit.authoring.build import build_all

    for target in build_all(args.sources or [Path("solutions")], args.out, args.exam, args.worked):
        say(f"Built {target}")


def _check(args: argparse.Namespace) -> int:
    """Run your sheet from top to bottom and check every answer. Exits with 0 if all pass."""
    from gradekit.course.finding import exercises_for
    from gradekit.grading.check_folder import check_folder
    from gradekit.grading.check_sheet import check, read_sheet

    path = args.notebook
    if path.is_dir():
        passed = check_folder(path, say, exercises_for(path, None))
    else:
        sheet = next(iter(read_sheet(path).sheets), None)
        passed = check(path, say, exercises_for(path.parent, sheet))
    return 0 if passed else 1


def _release(args: argparse.Namespace) -> None:
    """Add lectures and sheets from your own copy to a folder for your class."""
    from gradekit.authoring.release import release

    for line in release(args.folder, args.sheets, args.exam, args.worked):
        say(line)


def _update(args: argparse.Namespace) -> None:
    """Carry your answers and your own cells into a newer sheet. The old file is kept."""
    from gradekit.authoring.update import update

    for line in update(args.path, args.newer):
        say(line)


def _grade(args: argparse.Namespace) -> int:
    """Grade a class's notebooks into grades.csv, feedback pages and a report."""
    from gradekit.course.finding import find
    from gradekit.grading.grade_class import grade_class
    from gradekit.grading.job import Job

    options = {name: value for name, value in vars(args).items() if name in Job.__annotations__}
    solution = find(args.sheet, "solutions")
    say(f"Solution: {solution}")
    summary = grade_class(Job(solution, **options))
    say(str(summary))
    say(f"Start with {args.out / 'report.html'}. Then, with the files beside it:")
    for count, step in enumerate(summary.steps, 1):
        say(f"  {count}. {step}")
    return 0 if summary.complete else 2


def _mark(args: argparse.Namespace) -> None:
    """Mark written answers and settle the list to review, on a page in the browser."""
    from getpass import getuser

    from gradekit.grading.manual.server import merge, serve

    marker = args.marker or getuser()
    if args.merge:
        say(merge(args.folder, args.merge, marker))
    else:
        serve(args.folder, marker, args.port, not args.no_browser, say)


def _term(args: argparse.Namespace) -> None:
    """Total up many grading folders: a row for each student, and a page on the class."""
    from gradekit.grading.term.command import total_up

    same = args.same or []
    for line in total_up(args.folders, args.out, args.weights, args.drop, same, args.droppable):
        say(line)


def _gradescope(args: argparse.Namespace) -> None:
    """Build an autograder zip to upload to Gradescope."""
    from gradekit.course.finding import find
    from gradekit.grading.gradescope import build_autograder, was_an_exam

    solution = find(args.sheet, "solutions")
    say(f"Solution: {solution}")
    is_exam = args.exam or was_an_exam(solution)
    points = build_autograder(solution, args.out, is_exam)
    if is_exam:
        say("This is an exam, so students see no marks until you publish the grades.")
    say(f"Built {args.out}. Set the assignment's autograder points to {points:g}.")


def say(text: str, stream: TextIO | None = None) -> None:
    """Print text with its control codes escaped."""
    print(CONTROLS.sub(lambda code: ascii(code[0])[1:-1], text), file=stream, flush=True)
