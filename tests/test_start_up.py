import os
import subprocess
import sys
import threading

import pytest

from motilefit.running.threads import run_in_batches

TABLE = "import motilefit as mf; mf.reference_table(mf.ExclusionProcess(), draws=4)"


def python(code, folder=None, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, check=True, cwd=folder, env=os.environ | environment)


def test_a_table_needs_none_of_the_slow_frameworks_and_a_second_run_compiles_nothing():
    python(TABLE)
    second = python(f"{TABLE}; import sys; print(*sys.modules)")
    assert not {"pyabc", "pymoo", "arviz", "matplotlib"} & set(second.stdout.split())
    assert "Compiling" not in second.stderr


def test_compilation_is_shown_and_a_changed_helper_is_compiled_again(tmp_path):
    (tmp_path / "caller.py").write_text(
        "from helper import value\nfrom motilefit._jit import kernel\n@kernel\ndef call():\n    return value()\n"
    )
    code = "import caller, motilefit.running.progress as w\nwith w.compilation_bar(show=True): print(caller.call())"
    for value in (1, 22):
        helper = f"from motilefit._jit import kernel\n@kernel\ndef value():\n    return {value}\n"
        (tmp_path / "helper.py").write_text(helper)
        result = python(code, tmp_path)
        assert (result.stdout, "Compiling" in result.stderr) == (f"{value}\n", True)


def test_an_error_on_one_thread_stops_the_others():
    done = []

    def job(part):
        if threading.current_thread() is not threading.main_thread():
            raise KeyError("on a helper")
        done.append(part)

    with pytest.raises(KeyError, match="on a helper"):
        run_in_batches(job, 10**8, workers=2, largest=1)
    assert len(done) < 10**7


@pytest.mark.arviz
def test_arviz_is_imported_even_if_the_cache_folder_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    cache = str(tmp_path / "file" / "cache")
    code = "import os, motilefit.results.posterior as p; print(p.import_arviz().__name__, os.environ['XDG_CACHE_HOME'])"
    assert python(code, XDG_CACHE_HOME=cache).stdout == f"arviz {cache}\n"
