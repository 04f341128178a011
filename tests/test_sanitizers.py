"""Builds with each sanitizer, and runs the unit programs and the black-box tests on that build."""

import contextlib
import os
import subprocess

import pytest

from harness.project import ROOT, chosen_values


@pytest.fixture(scope="module")
def suites(request, tmp_path_factory):
    """By preset, a run under way and the file of its output. They run side by side."""
    presets = chosen_values(request, "preset")
    for preset in presets:
        env = os.environ | {"PRESET": preset}
        subprocess.run([ROOT / "scripts/build", "actionlog", "unit_tests"], env=env, check=True)
    with contextlib.ExitStack() as stack:
        started = {}
        for preset in presets:
            output = tmp_path_factory.mktemp(preset) / "output"
            run = subprocess.Popen(
                [ROOT / "scripts/test", "tests/unit", "tests/blackbox"],
                env=os.environ | {"ACTIONLOG_TEST_BUILD": f"build-{preset}"},
                stdout=stack.enter_context(output.open("wb")),
                stderr=subprocess.STDOUT,
            )
            started[preset] = stack.enter_context(run), output
        yield started


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["asan", "tsan"])
def test_sanitizer(suites, preset):
    run, output = suites[preset]
    code = run.wait()
    print(output.read_text(errors="replace"))
    assert code == 0
