"""Confine a process permanently. Landlock limits its files, and `syscalls` all the rest."""

import ctypes
import os
import site
import struct
import sys
import sysconfig
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from gradekit.grading.limits import SCRATCH
from gradekit.grading.sandbox import syscalls
from gradekit.installed import COURSE

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # Landlock's system calls
NO_NEW_PRIVILEGES, DEATH_SIGNAL = 38, 1  # options of prctl
WRITE, READ, LIST, REMOVE_FOLDER, REMOVE, MAKE_FOLDER, MAKE = 2, 4, 8, 16, 32, 128, 256
EVERY_RIGHT = 2**13 - 1  # of Landlock's first version, which is all that is needed
SYSTEM = (
    "/lib /lib64 /usr/lib /usr/lib64 /usr/share/fonts /usr/share/zoneinfo /etc/ld.so.cache "
    "/etc/localtime /dev/urandom /proc/cpuinfo /sys/devices/system/cpu"
)
NAME = "Landlock and seccomp"

Rules = dict[Path, int]  # the rights at and beneath each path


def obstacle() -> str:
    """Return why this machine cannot confine a process, or nothing if it can."""
    if sys.platform != "linux":
        return "that needs Linux"
    if _libc().syscall(CREATE_RULESET, None, 0, 1) < 1:
        return "this kernel does not offer Landlock, which came with Linux 5.13"
    try:
        syscalls.library()
    except OSError:
        return "the library libseccomp is not installed"
    return ""


def reading_rules(hidden: Collection[Path]) -> Rules:
    """Return rules that allow reading Python and its libraries, except the `hidden` paths."""
    libraries = {Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)}
    libraries |= {Path(sysconfig.get_path(name)) for name in ("stdlib", "platstdlib")}
    libraries |= {*map(Path, [*site.getsitepackages(), *SYSTEM.split()])}
    libraries |= {Path(entry) for entry in sys.path if entry.endswith("-packages")}
    for name, module in list(sys.modules.items()):  # an editable install: its package, not its root
        facts = getattr(module, "__dict__", {})
        if "." not in name and (file := facts.get("__file__")):
            libraries.add(Path(file).parent if "__path__" in facts else Path(file))
    roots = {path.resolve() for path in libraries if path.exists()}
    courses = [root / COURSE for root in roots]
    for packages in "*", "python*/*-packages/*":
        courses += [path for root in roots for path in root.glob(f"{packages}/{COURSE}")]
    secret = {path.resolve() for path in [*hidden, *courses] if path.exists()} - roots
    rules: Rules = {}
    for root in sorted(roots):
        if not any(rules.get(parent, 0) & READ for parent in root.parents):
            rules.update(_all_but(root, secret))
    return rules


def confine(rules: Rules, scratch: Path, memory: int) -> None:
    """Let this process read only by `rules` and write only in `scratch`. End it with its parent."""
    import resource

    libc = _libc()
    with suppress(OSError):  # if memory runs out, the kernel is to kill this and not the grader
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")
    mapped = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    for kind, wanted in [
        (resource.RLIMIT_AS, mapped + 2 * memory),  # stops what is too fast for the watch
        (resource.RLIMIT_FSIZE, SCRATCH),
        (resource.RLIMIT_NOFILE, 256),
        (resource.RLIMIT_CORE, 0),
    ]:
        hard = resource.getrlimit(kind)[1]
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (limit, limit))
    _checked(libc.prctl(DEATH_SIGNAL, 9, 0, 0, 0))
    _checked(libc.prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0))
    ruleset = _checked(libc.syscall(CREATE_RULESET, struct.pack("=Q", EVERY_RIGHT), 8, 0))
    own = READ | WRITE | LIST | MAKE | MAKE_FOLDER | REMOVE | REMOVE_FOLDER
    maps = Path("/proc/self/maps")  # its own, in which scikit-learn looks for thread pools
    for path, rights in {**rules, Path(os.devnull): READ | WRITE, maps: READ, scratch: own}.items():
        try:
            handle = os.open(path, os.O_PATH)
        except OSError:
            continue  # what cannot be opened stays forbidden
        _checked(libc.syscall(ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, handle), 0))
        os.close(handle)
    _checked(libc.syscall(RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)
    syscalls.restrict()
    _try_an_import()


def _try_an_import() -> None:
    """Check that libraries can still be read, since Landlock fails on some file systems."""
    for module in struct, psutil, syscalls:  # Python's own, a library's and ours
        try:
            Path(str(module.__file__)).read_bytes()
        except OSError:
            raise OSError(
                f"once confined, it cannot import from {Path(str(module.__file__)).parent}. Under "
                "WSL, install Python and lecturekit in the Linux file system, not below /mnt"
            ) from None


def _all_but(path: Path, secret: set[Path]) -> Iterator[tuple[Path, int]]:
    """Yield rules for all of `path` but the `secret` paths. Landlock has no rules that forbid."""
    if path in secret or path.is_symlink():
        return
    if not any(path in hidden.parents for hidden in secret):
        yield path, READ | LIST if path.is_dir() else READ
        return
    if str(path) in map(os.path.realpath, sys.path) or (path / "__init__.py").exists():
        yield path, LIST  # `import` must see the names here
    for entry in path.iterdir():
        yield from _all_but(entry, secret)


def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
