"""Where things are, and which build is under test."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / (os.environ.get("ACTIONLOG_TEST_BUILD") or "build")
SHARED = ROOT.parent / "shared"
SANITIZER = next((name for name in ("asan", "tsan") if BUILD.name.endswith(name)), None)


def shared_file(name):
    """A file that is not part of the project. The test is skipped without it."""
    if not (SHARED / name).exists():
        pytest.skip(f"../shared/{name} is absent")
    return SHARED / name


def installed(function, *names):
    """The folder that `environment`, `python_packages` or `jars` of scripts/env.sh prints."""
    script = ["bash", "-c", 'source scripts/env.sh && "$0" "$@"', function, *names]
    return Path(
        subprocess.run(script, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    )


def clean_environment():
    """Ours, without the settings, credentials and proxies of whoever runs the tests."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("ACTIONLOG_", "AWS_")) and not name.lower().endswith("_proxy")
    }
    kept |= {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    if SANITIZER:
        kept |= {"ARROW_DEFAULT_MEMORY_POOL": "system", "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1"}
        kept["TSAN_OPTIONS"] = f"suppressions={ROOT}/tests/harness/tsan.supp"
    return kept


def chosen_values(request, parameter):
    """For a module's fixture: the values of `parameter` in those of its tests that will run."""
    return [
        item.callspec.params[parameter] for item in request.session.items if item.module is request.module
    ]
