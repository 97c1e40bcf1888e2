"""The `lecturekit` command. Each command imports its own part only when it runs."""

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TextIO

from lecturekit.errors import SheetError

# Characters that a terminal would obey: control codes (except tab and newline) and bidi marks.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
EXAM_HELP = "as an exam: with no answers or hints, and checks that judge only an answer's form"


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    cut = words.index("--") if words[:1] in (["lab"], ["present"]) and "--" in words else len(words)
    args = _parser().parse_args(words[:cut], argparse.Namespace(server_options=words[cut + 1 :]))
    try:
        return args.run(args) or 0
    except (SheetError, OSError) as error:
        _say(f"lecturekit: {error}", sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lecturekit", description="Teach, practise and grade.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], int | None]) -> Callable[..., object]:
        sub = commands.add_parser(run.__name__[1:], help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run)
        return sub.add_argument

    add = command(_init)
    add("folder", type=Path, metavar="DIR")
    add("--solutions", action="store_true", help="include the worked solutions")

    add = command(_lab)
    add("folder", nargs="?", type=Path, metavar="DIR", help="default: the nearest copy")

    add = command(_present)
    add("lecture", metavar="LECTURE", help="a number such as 3, a stem or a path")

    add = command(_new)
    add("path", type=Path, metavar="NOTEBOOK", help="such as solutions/kmeans.ipynb")

    add = command(_build)
    add("sources", nargs="*", type=Path, metavar="SOLUTION", help="default: solutions/")
    add("--out", type=Path, metavar="DIR", help="default: exercises/ beside solutions/")
    add("--exam", action="store_true", help=EXAM_HELP)
    add("--worked", action="store_true", default=None, help="let students ask for worked answers")

    add = command(_check)
    add("notebook", type=Path, metavar="NOTEBOOK", help="or a folder, for your progress on all")

    add = command(_release)
    add("folder", type=Path, metavar="DIR", help="give it again each week")
    add("sheets", nargs="+", metavar="SHEET", help="02 is that lecture and sheet; a path is one")
    add("--exam", action="store_true", help=EXAM_HELP)
    add("--worked", action="store_true", help="let students ask for worked answers")

    add = command(_update)
    add(
        "path", nargs="?", type=Path, default=Path(), metavar="NOTEBOOK", help="or a folder of them"
    )
    add("--from", dest="newer", type=Path, metavar="DIR", help="a newer hand-out, unpacked")

    add = command(_grade)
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

    add = command(_mark)
    add("folder", type=Path, metavar="DIR", help="the --out of `lecturekit grade`")
    add("--marker", metavar="NAME", help="saved with each mark; default: your login name")
    add("--port", type=int, default=0, metavar="N", help="default: any free one")
    add("--no-browser", action="store_true", help="only print the page's address")
    add("--merge", type=Path, metavar="OTHER", help="only take in the marks of a copy of DIR")

    add = command(_term)
    add("folders", nargs="+", type=Path, metavar="DIR", help="grading folders, in the term's order")
    add("--out", type=Path, required=True, metavar="FILE", help="a .csv; the page goes beside it")
    add("--weights", metavar="W,W,...", help="one for each folder; default: each sheet's points")
    add("--drop", type=int, default=0, metavar="N", help="leave out each student's N lowest sheets")
    add("--same", nargs="+", action="append", metavar="STUDENT", help="rows that are one person's")

    add = command(_gradescope)
    add("sheet", metavar="SHEET", help="a stem such as 02_impurity, or a solution notebook")
    add("--out", type=Path, default=Path("autograder.zip"), metavar="ZIP")
    add("--exam", action="store_true", help="show students nothing until grades are published")

    return parser


def _init(args: argparse.Namespace) -> None:
    """Copy the course into a folder. Files that are there already are never overwritten."""
    from lecturekit.course import copy_course

    written, kept = copy_course(args.folder, args.solutions)
    for name in kept:
        _say(f"Kept your {name}. For a fresh copy, move it away and run this again.")
    _say(f'Copied {len(written)} files. Open the course with: lecturekit lab "{args.folder}"')


def _lab(args: argparse.Namespace) -> int:
    """Open the course in JupyterLab. Options after `--` go to JupyterLab."""
    from lecturekit.course import open_lab

    return open_lab(args.folder, args.server_options)


def _present(args: argparse.Namespace) -> int:
    """Project the lectures, starting at this one. Options after `--` go to Voilà."""
    from lecturekit.course import present

    return present(args.lecture, args.server_options)


def _new(args: argparse.Namespace) -> None:
    """Start a solution notebook for a sheet of your own."""
    from lecturekit.sheets.scaffold import scaffold

    path = scaffold(args.path)
    _say(f'Created {path}. Edit it, then run: lecturekit build "{path}"')


def _build(args: argparse.Namespace) -> None:
    """Generate students' sheets from solution notebooks, or from folders of them."""
    from lecturekit.sheets.build import build_all

    for target in build_all(args.sources or [Path("solutions")], args.out, args.exam, args.worked):
        _say(f"Built {target}")


def _check(args: argparse.Namespace) -> int:
    """Run your sheet from top to bottom and check every answer. Exits with 0 if all pass."""
    from lecturekit.finding import exercises_for
    from lecturekit.grading.overview import check_folder
    from lecturekit.grading.selfcheck import check, read_sheet

    path = args.notebook
    if path.is_dir():
        passed = check_folder(path, _say, exercises_for(path, None))
    else:
        sheet = next(iter(read_sheet(path).sheets), None)
        passed = check(path, _say, exercises_for(path.parent, sheet))
    return 0 if passed else 1


def _release(args: argparse.Namespace) -> None:
    """Add lectures and sheets from your own copy to a folder for your class."""
    from lecturekit.release import release

    for line in release(args.folder, args.sheets, args.exam, args.worked):
        _say(line)


def _update(args: argparse.Namespace) -> None:
    """Carry your answers and your own cells into a newer sheet. The old file is kept."""
    from lecturekit.update import update

    for line in update(args.path, args.newer):
        _say(line)


def _grade(args: argparse.Namespace) -> int:
    """Grade a class's notebooks into grades.csv, feedback pages and a report."""
    from lecturekit.course import course_root, solution_path
    from lecturekit.grading.batch import Job, grade_class

    options = {name: value for name, value in vars(args).items() if name in Job.__annotations__}
    solution = solution_path(args.sheet)
    _say(f"Solution: {solution}")
    summary = grade_class(Job(solution, hidden=[course_root()], **options))
    _say(str(summary))
    _say(f"Start with {args.out / 'report.html'}. Then, with the files beside it:")
    for count, step in enumerate(summary.steps, 1):
        _say(f"  {count}. {step}")
    return 0 if summary.complete else 2


def _mark(args: argparse.Namespace) -> None:
    """Mark written answers and settle the list to review, on a page in the browser."""
    from getpass import getuser

    from lecturekit.grading.by_hand.server import merge, serve

    marker = args.marker or getuser()
    if args.merge:
        _say(merge(args.folder, args.merge, marker))
    else:
        serve(args.folder, marker, args.port, not args.no_browser, _say)


def _term(args: argparse.Namespace) -> None:
    """Total up many grading folders: a row for each student, and a page on the class."""
    from lecturekit.grading.term.command import total_up

    _say("\n".join(total_up(args.folders, args.out, args.weights, args.drop, args.same or [])))


def _gradescope(args: argparse.Namespace) -> None:
    """Build an autograder zip to upload to Gradescope."""
    from lecturekit.course import solution_path
    from lecturekit.grading.gradescope import build_autograder

    solution = solution_path(args.sheet)
    _say(f"Solution: {solution}")
    points = build_autograder(solution, args.out, args.exam)
    _say(f"Built {args.out}. Set the assignment's autograder points to {points:g}.")


def _say(text: str, stream: TextIO | None = None) -> None:
    """Print text with its control codes escaped, and `?` for what the terminal cannot show."""
    stream = stream or sys.stdout
    text = CONTROLS.sub(lambda code: ascii(code[0])[1:-1], text)
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, errors="replace").decode(encoding), file=stream, flush=True)
