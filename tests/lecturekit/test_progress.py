from types import SimpleNamespace

import IPython

from lecturekit import progress


def test_in_a_notebook_a_bar_is_one_output_that_ends_empty(monkeypatch, capsys):
    outputs = []
    publisher = SimpleNamespace(publish=lambda data, **how: outputs.append((data, how["update"])))
    shell = SimpleNamespace(kernel=object(), display_pub=publisher)
    monkeypatch.setattr(IPython, "get_ipython", lambda: shell)
    assert list(progress.progress([1, 2], "Quick")) == [1, 2] and outputs == []
    monkeypatch.setattr(progress, "PATIENCE", 0)
    assert list(progress.progress([1, 2], "Slow")) == [1, 2]
    (first, replaces), *later = outputs
    assert first["text/plain"].startswith("Slow") and not replaces
    assert all(replaces for _, replaces in later) and later[-1][0] == {}
    assert capsys.readouterr().err == ""
