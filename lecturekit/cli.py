"""The `lecturekit` command: `init`, `lab` and `present`, and gradekit's commands for this course.

Each command imports what it needs only when it runs, so that `--help` is quick.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from gradekit.commands import CommandLine, add_commands, say
from gradekit.installed import register

register(Path(__file__).parent, preload=["from lecturekit import *"])


def main(argv: Sequence[str] | None = None) -> int:
    line = CommandLine("lecturekit", "Teach, practise and grade.")

    add = line.command(_init)
    add("folder", type=Path, metavar="DIR")
    add("--solutions", action="store_true", help="include the worked solutions")

    add = line.command(_lab)
    add("folder", nargs="?", type=Path, metavar="DIR", help="default: the nearest copy")

    add = line.command(_present)
    add("lecture", metavar="LECTURE", help="a number such as 3, a stem or a path")

    add_commands(line)
    words = list(sys.argv[1:] if argv is None else argv)
    end = words.index("--") if words[:1] in (["lab"], ["present"]) and "--" in words else len(words)
    return line.run(words[:end], server_options=words[end + 1 :])


def _init(args: argparse.Namespace) -> None:
    """Copy the course into a folder. Files that are there already are never overwritten."""
    from gradekit.course.copying import copy_course

    written, kept = copy_course(args.folder, args.solutions)
    for name in kept:
        say(f"Kept your {name}. For a fresh copy, move it away and run this again.")
    say(f'Copied {len(written)} files. Open the course with: lecturekit lab "{args.folder}"')


def _lab(args: argparse.Namespace) -> int:
    """Open the course in JupyterLab. Options after `--` go to JupyterLab."""
    from gradekit.course.copying import open_lab

    return open_lab(args.folder, args.server_options)


def _present(args: argparse.Namespace) -> int:
    """Project the lectures, starting at this one. Options after `--` go to Voilà."""
    from gradekit.course.copying import present

    return present(args.lecture, args.server_options)
