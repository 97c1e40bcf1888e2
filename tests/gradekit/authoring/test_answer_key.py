"""The answer key is what Jupyter computes, and the solution itself must earn full marks."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from gradekit.sheets.questions import read_practice
from lecturekit.cli import main
from tests.course.sheets import ROOT
from tests.gradekit.authoring.authors import OPENING, hidden, markdown, value
from tests.gradekit.grading.tiny import notebook, rows, write

pytestmark = pytest.mark.slow  # each test starts several interpreters
START = OPENING.format([])
COMMAND = [sys.executable, "-c", "import sys, lecturekit.cli as c; sys.exit(c.main())"]
SPLIT = (
    "from sklearn.model_selection import train_test_split\n"
    "train, test = train_test_split(np.arange(100))"
)


def expected(author):
    questions = read_practice(author.blank.parent, "own")
    return {one.name: one.cases[0].expected for one in questions if one.kind == "value"}


def test_cell_magics_count_and_a_key_is_taken_where_it_is_declared(author):
    author.writes(
        "df = pd.DataFrame({'x': [1, 1, 1, 2, 6]})",
        "%%time\ndf = df.drop_duplicates()",
        *value("mean", "df.x.mean()"),
        "%%capture\nextra = [4]",
        *value("items", "[*extra]"),
        "if sheet.ready('items'):\n    items.append(5)",
    )
    assert author.builds()[0] == 0
    assert expected(author) == {"mean": 3.0, "items": [4]}
    grades = author.grades(right={"mean =": "mean = 3.0"}, wrong={"mean =": "mean = 2.2"})
    assert grades == {"right": ("graded", "1"), "wrong": ("graded", "0")}


def test_a_check_does_not_move_a_random_generator_or_change_a_variable(author):
    body = "calls.append(n)\nreturn np.random.rand(n) + rng.random(n) + random.random()"
    author.writes(
        "import random\nrandom.seed(1)\nnp.random.seed(1)",
        "rng = np.random.default_rng(1)\ncalls = []",
        f"def noise(n):\n{hidden(body, '    ')}",
        'sheet.code("noise", points=2, cases={"any": lambda rng, size: (size,)},'
        " probe=lambda noise, n: len(noise(n)))",
        *value("drawn", "[*noise(1), len(calls)]"),
    )
    assert author.builds()[0] == 0
    assert expected(author)["drawn"] == pytest.approx([0.417022 + 0.511822 + 0.134364, 1], 1e-5)
    own = "def noise(n):\n    " + body.replace("\n", "\n    ")
    answers = {"def noise": own, "drawn =": "drawn = [*noise(1), len(calls)]"}
    assert author.grades(ada=answers) == {"ada": ("graded", "3")}


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([SPLIT, *value("a", "train.mean()")], "random_state"),
        (
            [
                "from sklearn.model_selection import cross_validate\n"
                "from sklearn.dummy import DummyRegressor",
                *value(
                    "a", "pd.DataFrame(cross_validate(DummyRegressor(), [[0]] * 20, range(20)))"
                ),
            ],
            "a measured time",
        ),
        (value("a", "list(set('abcdefghij'))"), "the order of a set"),
        (value("a", "len(open('own.ipynb').read()) > 0"), "files=["),
        (["!echo 7 > made.txt", *value("a", "int(open('made.txt').read())")], "no other program"),
        ([*value("b", "1", "tolerance=(n := 1) / 9"), *value("a", "n")], "a declaration's cell"),
    ],
)
def test_a_solution_that_loses_points_is_refused_with_the_question_and_cause(author, cells, cause):
    code, said = author.writes(*cells).builds()
    assert code == 2 and "question `a`" in said and cause in said
    assert not author.blank.exists()


def test_release_and_gradescope_refuse_it_too(author, monkeypatch):
    monkeypatch.chdir(author.writes(*value("a", "np.random.rand()")).folder)
    for command in ["release", "class", "own"], ["gradescope", "own"]:
        code, said = author.runs(*command)
        assert code == 2 and "question `a`" in said
    assert os.listdir() == ["solutions"]


def test_in_an_exam_that_was_sat_it_is_flagged_for_whoever_loses_points(author):
    author.writes(SPLIT, *value("a", "train.mean()"), *value("b", "a + 1"), *value("c", "2"))
    grades = author.grades(
        typed=[START, SPLIT, "a = 48.123", "b = 49.123", "c = 2"],
        other=[START, SPLIT, "a = train.mean()", "b = a + 1", "c = 3"],
    )
    assert grades == {"typed": ("review", "1"), "other": ("graded", "2")}
    assert "`a`: The solution itself loses" in (reason := author.reason("typed"))
    assert "`b`: The solution itself loses" in reason and "`c`" not in reason


def test_the_key_and_the_students_read_a_file_in_one_encoding(author):
    read = "open('word.txt').read()"
    author.writes(*value("word", read), files={"word.txt": "Wałęsa"})
    write(author.folder / "in", {"ada.ipynb": notebook([START, f"word = {read}"])})
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    words = ["grade", author.solution, "in", "--out", "out", "--unconfined"]
    subprocess.run([*COMMAND, *words], cwd=author.folder, env=ascii_locale, check=True)
    assert rows(author.folder / "out/grades.csv")["ada"]["score"] == "1"


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs a display")
def test_no_command_opens_a_window_and_waits(author):
    figure = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"
    author.writes(figure, f"import matplotlib\nmatplotlib.use('TkAgg')\n{figure}", *value("a", "1"))
    write(author.folder / "in", {"ada.ipynb": notebook([START, "a = 1"])})
    for words in ["grade", "own", "in", "--out", "out", "--unconfined"], ["build"]:
        command = ["xvfb-run", "-a", "timeout", "120", *COMMAND, *words]
        subprocess.run(
            command, cwd=author.folder, env=os.environ | {"MPLBACKEND": "TkAgg"}, check=True
        )
    assert rows(author.folder / "out/grades.csv")["ada"]["score"] == "1"


def test_the_advice_on_given_code_that_uses_an_answer_works_as_typed(author):
    first, second = value("xs", "[1, 2, 3]"), value("total", "sum(half)")
    code, said = author.writes(*first, "half = xs[:2]", *second).builds()
    assert code == 2 and '`if sheet.ready("xs"):`' in said
    assert (
        author.writes(*first, 'if sheet.ready("xs"):\n    half = xs[:2]', *second).builds()[0] == 0
    )
    answers = {"xs =": "xs = [1, 2, 3]", "total =": "total = sum(half)"}
    assert author.grades(ada=answers) == {"ada": ("graded", "2")}


def test_one_early_wrong_value_costs_once(author):
    steps = {
        "table": "pd.read_csv('a.csv', index_col=0)",
        "width": "table.shape[1]",
        "centred": "table - table.mean()",
        "largest": "centred.abs().max().max()",
    }
    cells = [cell for name, code in steps.items() for cell in value(name, code)]
    author.writes(*cells, files={"a.csv": "id,x,y\n100,1,2\n900,3,8\n"}).builds()
    slip = {f"{name} =": f"{name} = {code}" for name, code in steps.items()}
    slip["table ="] = "table = pd.read_csv('a.csv')"
    twice = slip | {"width =": "width = table.shape[1] + 1"}
    assert author.grades(once=slip, twice=twice) == {
        "once": ("graded", "3"),
        "twice": ("graded", "2"),
    }
    assert "`largest` waits for `table` and `centred`" in author.checks(slip)


def test_an_exams_check_and_its_grade_agree_on_the_form_that_a_probe_needs(author):
    plot = "Figure().subplots()\nax.plot([3, 4])"
    author.writes(
        "from matplotlib.figure import Figure",
        *value("ax", plot, "probe=lambda ax: ax.lines[0].get_ydata()"),
        *value("ones", "np.array([1])", "probe=np.asarray"),
    ).builds("--exam")
    right = {"ax =": f"ax = {plot}", "ones =": "ones = [1]"}
    wrong = {"ax =": f"ax = {plot}".replace("3", "5"), "ones =": "ones = [2]"}
    figure = {"ax =": f"ax = {plot}\nax = ax.figure", "ones =": "ones = 1"}
    assert author.checks(right) == author.checks(wrong)
    assert "0 of 2 answers have the right form" in author.checks(figure)
    assert author.grades(right=right, wrong=wrong, figure=figure) == {
        "right": ("graded", "2"),
        "wrong": ("graded", "0"),
        "figure": ("review", "0"),
    }
    assert "`ax`" in author.reason("figure") and "`ones`" in author.reason("figure")


def test_a_check_may_use_a_module_that_students_do_not_get(author):
    write(author.solution.parent, {"private.py": "def is_even(n):\n    return n % 2 == 0"})
    question = value("even", "2", "check=lambda n: private.is_even(n)")
    author.writes(question[0], f"import private\n{question[1]}")
    grades = author.grades(ada=[START, "even = 4"], bob=[START, "even = 3"])
    assert grades == {"ada": ("graded", "1"), "bob": ("graded", "0")}


def test_a_sheet_without_points_is_built_and_checked_but_not_graded(author):
    box = markdown("Why?\n\n<!-- ### BEGIN SOLUTION -->\nBecause.\n<!-- ### END SOLUTION -->")
    assert author.writes(box, 'sheet.written("why", points=0)').builds()[0] == 0
    assert author.runs("check", author.blank)[0] == 0
    assert author.runs("check", author.folder)[0] == 0
    out = author.folder / "out"
    code, said = author.runs("grade", author.solution, author.blank, "--out", out, "--unconfined")
    assert code == 2 and "nothing to grade" in said


def test_a_model_answers_picture_is_not_handed_out_under_a_similar_name(author):
    text = (
        "Fill in ![](attachment:empty_tree.png)\n\n<!-- ### BEGIN SOLUTION -->\n"
        "![](attachment:tree.png)\n<!-- ### END SOLUTION -->"
    )
    pictures = {name: {"image/png": "AAAA"} for name in ("empty_tree.png", "tree.png")}
    box = markdown(text, attachments=pictures)
    author.writes(box, 'sheet.written("tree", points=1, rubric={"Right": 1})').builds("--exam")
    cells = json.loads(author.blank.read_bytes())["cells"]
    assert [name for cell in cells for name in cell.get("attachments", {})] == ["empty_tree.png"]


def test_messages_name_the_cause(author):
    box = markdown("Why?\n\n<!-- ### BEGIN SOLUTION -->\nBecause.\n<!-- ### END SOLUTION -->")
    assert (
        "has points but no rubric" in author.writes(box, 'sheet.written("a", points=2)').builds()[1]
    )
    labels = "probe=lambda cut: np.arange(86) > cut"
    said = author.writes(
        *value("cut", "40", f"{labels}, check=lambda got: np.array(got)")
    ).builds()[1]
    assert "check itself failed" in said and "truth value of an array" in said
    author.writes(*value("cut", "40", labels)).builds()
    assert "The check used your answer and got the result" in author.checks({"cut =": "cut = 9"})
    cell = {"cell_type": "code", "source": hidden("a = 1"), "outputs": [], "execution_count": None}
    author.solution.write_bytes(notebook([cell | {"metadata": {"nbgrader": {"solution": True}}}]))
    assert "a source for nbgrader" in author.builds()[1]


def test_a_slower_run_of_the_solution_does_not_grade_the_class_again(author, monkeypatch):
    author.writes("import os, time\ntime.sleep(int(os.getenv('BUSY', 0)))", *value("a", "1"))
    author.grades(ada=[START, "a = 1"])
    [stored] = (author.folder / "out/results").iterdir()
    before = stored.stat().st_mtime_ns
    monkeypatch.setenv("BUSY", "6")
    assert author.grades() == {"ada": ("graded", "1")}
    assert stored.stat().st_mtime_ns == before


def test_work_on_an_edited_copy_is_not_graded_by_the_installed_solution(
    tmp_path, monkeypatch, capsys
):
    work = json.loads((ROOT / "exercises/00_warm_up.ipynb").read_bytes())
    work["metadata"]["lecturekit"]["version"] = "an edited copy"
    monkeypatch.chdir(write(tmp_path, {"in/ada.ipynb": json.dumps(work)}))
    assert main(["grade", "00", "in", "--out", "out", "--unconfined"]) == 2
    assert "installed course's solution does not know" in capsys.readouterr().err
    assert not (tmp_path / "out/grades.csv").exists()
