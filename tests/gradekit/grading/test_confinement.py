"""Each guard, against files and listeners that these tests create."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import lecturekit
from benchmarks.classroom import ROOT
from gradekit.grading.limits import Allowance, Limits
from gradekit.grading.running.session import Notebook, Session
from gradekit.grading.running.worker import entry
from gradekit.grading.sandbox.starting import ConfinedWorkers
from gradekit.sheets.questions import Case, Question

pytestmark = pytest.mark.usefixtures("confinable")
PRELUDE = "import ctypes, gc, os, socket, sys\nlibc = ctypes.CDLL(None)"


PROBE = Question("probe", "code", 1, cases=[Case("", [], None, [])])


def ran(workers, cells, seconds=5):
    session = Session(Notebook(workers, cells, {}, Limits(seconds), Allowance(60)))
    for index in range(len(session.read())):
        session.run(index, patient=True)
    return closing(session)


def ask(workers, expression):
    """The value of an expression in a worker, or the name of the exception that it raises."""
    cells = {"1": PRELUDE, "2": f"def probe():\n    return {expression}"}
    with ran(workers, cells) as run:
        [outcome] = run.outcomes(PROBE)
    return outcome.value


@pytest.mark.parametrize(
    "attempt",
    [
        "open(FILE).read()",
        "os.listdir(os.path.dirname(FILE))",
        "open(FILE, 'a')",
        "open(FILE + '.new', 'w')",
        "os.open(FILE, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(FILE, 0)",
        "os.remove(FILE)",
        "os.chmod(FILE, 0o777)",
        "os.utime(FILE, (0, 0))",
        "os.setxattr(FILE, 'user.note', b'x')",
        "os.link(FILE, 'mine')",
        "os.symlink(FILE, 'mine')",
        "os.rename(FILE, 'mine')",
    ],
)
def test_the_users_files_are_out_of_reach(workers, tmp_path, attempt):
    file = tmp_path / "private.txt"
    file.write_bytes(b"private")
    before = file.stat()
    assert ask(workers, attempt.replace("FILE", repr(str(file)))) in ("PermissionError", "OSError")
    assert (file.stat(), file.read_bytes(), [*tmp_path.iterdir()]) == (before, b"private", [file])


def test_the_checkouts_course_is_hidden(workers):
    for name in "solutions/02_impurity.ipynb", "exercises/practice/02_impurity.json":
        assert ask(workers, f"open({str(ROOT / name)!r}).read()") == "PermissionError"


def test_the_scratch_folder_works_is_private_and_is_removed(workers):
    other = workers.start({})
    with closing(other):
        (other._scratch / "work.txt").write_bytes(b"theirs")
        assert ask(workers, f"open({str(other._scratch / 'work.txt')!r})") == "PermissionError"
        assert ask(workers, "os.listdir('..')") == "PermissionError"
    wrote, folder = ask(workers, "[os.mkdir('a') or open('a/b', 'w').write('xy'), os.getcwd()]")
    assert wrote == 2 and not Path(folder).exists()


def test_the_scratch_folder_is_limited(workers):
    flood = "[open(str(i), 'wb').write(bytes(10**6)) for i in range(10**4)]"
    assert ask(workers, flood) == "wrote more than 64 MB of files"


@pytest.mark.parametrize("kind", ["TCP", "UDP", "Unix", "abstract Unix"])
def test_no_socket_reaches_a_listener(workers, tmp_path_factory, kind):
    path = str(tmp_path_factory.mktemp("s") / "s")
    family = socket.AF_UNIX if "Unix" in kind else socket.AF_INET
    style = socket.SOCK_DGRAM if kind == "UDP" else socket.SOCK_STREAM
    with socket.socket(family, style) as listener:
        listener.bind({"Unix": path, "abstract Unix": "\0" + path}.get(kind, ("127.0.0.1", 0)))
        if kind != "UDP":
            listener.listen()
        receive = (
            (lambda: listener.recv(9)) if kind == "UDP" else lambda: listener.accept()[0].close()
        )
        send = (
            f"[s := socket.socket({family.value}, {style.value}), "
            f"s.connect({listener.getsockname()!r}), s.send(b'x'), s.close()][2]"
        )
        assert eval(send) == 1  # the same code does get through when it is not confined
        receive()
        assert ask(workers, send) == "PermissionError"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            receive()


def test_no_process_can_be_started_or_signalled(workers):
    assert ask(workers, "libc.fork() or os._exit(0)") == -1
    assert ask(workers, "libc.execv(sys.executable.encode(), None)") == -1
    with subprocess.Popen(["sleep", "60"], env={"PATH": os.defpath, "TOKEN": "x"}) as bystander:
        try:
            assert ask(workers, f"os.kill({bystander.pid}, 9)") == "PermissionError"
            assert ask(workers, f"open('/proc/{bystander.pid}/environ')") == "PermissionError"
            assert bystander.poll() is None
        finally:
            bystander.kill()


def test_limits_cannot_be_raised(workers):
    lift = "(r := __import__('resource')).setrlimit(r.RLIMIT_AS, (-1, -1))"
    assert ask(workers, lift) == "ValueError"


def test_a_workers_memory_holds_no_solution_or_expected_value(workers):
    found = "[type(o).__name__ for o in gc.unfreeze() or gc.get_objects() if {}]"
    secret = "type(o).__name__ in ('Case', 'Question', 'Declaration', 'Solution', 'NotebookNode')"
    assert ask(workers, found.format(secret)) == []
    assert ask(workers, found.format("type(o).__name__ == 'Worker'")) == ["Worker"]


def test_the_libraries_work(workers):
    cells = {
        "1": "import os, lecturekit, matplotlib.pyplot as plt\n"
        "from lecturekit import datasets, plots\n"
        "from sklearn.ensemble import RandomForestClassifier\nX, y = datasets.iris_petals()",
        "2": "def probe():\n    plots.use_style(); plt.plot(X)\n"
        "    plt.title('$x^2$'); plt.savefig('a.png')\n"
        "    forest = RandomForestClassifier(4, n_jobs=2).fit(X, y)\n"
        "    tree = lecturekit.DecisionTreeClassifier().fit(X, y)\n"
        "    right = [model.score(X, y) > 0.9 for model in (tree, forest)]\n"
        "    return [os.path.getsize('a.png') > 5000, len(datasets.penguins()[1]), *right]",
    }
    with ran(workers, cells, 20) as run:
        [outcome] = run.outcomes(PROBE)
    assert outcome.value == [True, 344, True, True], outcome


def test_an_installed_course_and_folders_among_the_libraries_are_hidden(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    shutil.copytree(Path(lecturekit.__file__).parent, site / "lecturekit")
    secrets = ["lecturekit/_course/solutions/a.ipynb", "class/ada.ipynb", "deep/out/grades.csv"]
    for name in [*secrets, "deep/open.txt", "late.py"]:
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_bytes(b"n = 1")
    (site / "shortcut").symlink_to(site / "class")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("GRADER_TOKEN", "private")
    with ConfinedWorkers(
        entry({}, []), Limits.memory, [site / "class", site / "deep/out"]
    ) as workers:
        assert ask(workers, "__import__('lecturekit').__file__").startswith(str(site))
        assert ask(workers, "__import__('lecturekit.datasets').datasets.moons(4)[0].shape") == [
            4,
            2,
        ]
        assert ask(workers, "__import__('late').n") == 1
        assert ask(workers, f"open({str(site / 'deep/open.txt')!r}).read()") == "n = 1"
        assert ask(workers, f"open({str(site / 'late.py')!r}, 'a')") == "PermissionError"
        wipe = f"os.open({str(site / 'late.py')!r}, os.O_RDONLY | os.O_TRUNC)"
        assert ask(workers, wipe) == "PermissionError"
        for name in [*secrets, "shortcut/ada.ipynb"]:
            assert ask(workers, f"open({str(site / name)!r}).read()") == "PermissionError", name
        assert "private" not in str(ask(workers, "dict(os.environ)"))
        server = ask(workers, "os.getpid()"), workers._server.pid
    assert not any(map(psutil.pid_exists, server))


def test_a_busy_machine_costs_no_marks(workers):
    """The worker needs 0.25 s of its 0.5 s, and shares one core with five busy loops."""
    core = [min(os.sched_getaffinity(0))]
    loop = [sys.executable, "-S", "-c", "while 1: pass"]
    loops = [subprocess.Popen(loop, start_new_session=True) for _ in range(5)]
    work = "from time import *\ndef probe():\n    cpu, wall = process_time(), time()\n"
    work += "    while process_time() < cpu + 0.25: pass\n    return time() - wall"
    try:
        with ran(workers, {"1": work}, 0.5) as run:
            for pid in [loop.pid for loop in loops] + [run.child()._process.pid]:
                os.sched_setaffinity(pid, core)
            [outcome] = run.outcomes(PROBE)
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    assert outcome.kind == "value" and outcome.value > 0.5
