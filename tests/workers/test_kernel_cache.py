import subprocess
import sys

HEAD = "from outlive_workers.kernel import inner, kernel\n"


def test_a_cached_kernel_follows_a_change_two_files_away(tmp_path):
    """A corrected risk-set sum once went unused, because its callers' files had not changed."""
    (tmp_path / "middle.py").write_text(
        f"{HEAD}from leaf import value\n@inner()\ndef relay(): return value()"
    )
    (tmp_path / "top.py").write_text(f"{HEAD}from middle import relay\n@kernel\ndef answer(): return relay()")
    program = "from top import answer; print(answer(), len(answer.stats.cache_hits))"
    outputs = []
    for value in (1, 1, 22):
        (tmp_path / "leaf.py").write_text(f"{HEAD}@inner()\ndef value(): return {value}")
        outputs.append(
            subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).strip()
        )
    assert outputs == ["1 0", "1 1", "22 0"]
