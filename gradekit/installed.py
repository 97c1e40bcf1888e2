"""The installed course: where it is, and which code goes into a hand-out or an autograder."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

GRADEKIT = Path(__file__).resolve().parent
COURSE = "_course"  # in a wheel, this folder of the course's package has the notebooks


@dataclass
class Installed:
    """What the course's own package has told gradekit about itself."""

    package: Path = GRADEKIT  # its folder, which has the name of the distribution
    preload: Sequence[str] = ()  # import statements that a class's workers run in advance


installed = Installed()


def register(package: Path, preload: Sequence[str]) -> None:
    installed.package, installed.preload = package.resolve(), preload


def course_root() -> Path:
    """Return the installed course's folder: inside the package in a wheel, beside it in a clone."""
    inside = installed.package / COURSE
    return inside if inside.is_dir() else installed.package.parent


def is_in_package(path: Path) -> bool:
    return path.resolve().is_relative_to(installed.package)


def package_files() -> dict[str, bytes]:
    """Return the source of gradekit and of the course's package, without the course itself."""
    files = {}
    for package in sorted({GRADEKIT, installed.package}):
        for path in sorted(package.rglob("*")):
            name = path.relative_to(package.parent)
            if path.is_file() and not {COURSE, "__pycache__"}.intersection(name.parts):
                files[name.as_posix()] = path.read_bytes()
    return files


def requirements() -> list[str]:
    lines = metadata.requires(installed.package.name) or []
    return [line for line in lines if "extra ==" not in line]
