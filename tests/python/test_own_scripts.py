"""The scripts of traces/hardware/python, against what they printed on an H100."""

from pathlib import Path

import pytest

HARDWARE = Path(__file__).parents[2] / "traces/hardware"
SCRIPTS = sorted((HARDWARE / "python").glob("*.py"))


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_a_script_prints_what_an_h100_does_and_is_clean(run, script):
    result = run(script, "--check")
    assert result.status == 0, result.errors
    assert result.output == (HARDWARE / "h100-python" / f"{script.stem}.txt").read_text()
    assert result.report["launches"]
    assert [finding for finding in result.report["findings"] if finding["severity"] != "note"] == []
