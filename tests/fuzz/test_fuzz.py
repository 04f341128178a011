"""Runs the libFuzzer targets side by side for ten minutes, or for ACTIONLOG_TEST_FUZZ_SECONDS."""

import contextlib
import os
import subprocess

import pytest

from harness.processes import Process
from harness.project import ROOT, chosen_values

SECONDS = int(os.environ.get("ACTIONLOG_TEST_FUZZ_SECONDS", "600"))

BODIES = [
    rb'{"sent_at":1,"context":{"a":{"b":1}},"x":2,"actions":[{"action":"a","context":{"a":{}},"_batch":1},7]}',
    b'\xef\xbb\xbf{"action":"\\ud83d","x":NaN}\r\n{"action": s3cr3t\n',
    rb'[{"\u0061ction":"a","client_ip":-Infinity}]',
    rb'{"batch":[{"type":"track","event":"e","messageId":1,"id":2,"userId":""}],"writeKey":"s3cr3t","sentAt":1}',
    rb'{"data":{"token":"s3cr3t","actions":[{"action":{"name":7},"id":1,"user_id":null,"context":{"id":3}}]}}',
]
STARTING_INPUTS = {
    "bodies": [
        bytes([choices]) + body
        for body in BODIES
        for choices in (0, 1, 2, 3, 28, 29, 30, 31, 32, 33, 35, 63, 96)
    ],
    "times": [b"2027-01-02T10:15:04.120+03:30|1798868441698", b"0001-01-01 00:00 UTC|-1.5e10"],
    "disk_log": [bytes(range(256))],
}


@pytest.fixture(scope="module")
def fuzzers(request, tmp_path_factory):
    """By name, a fuzzer under way and its folder."""
    names = chosen_values(request, "name")
    targets = [f"fuzz_{name}" for name in names]
    subprocess.run([ROOT / "scripts/build", *targets], env=os.environ | {"PRESET": "fuzz"}, check=True)
    # With 0, libFuzzer chooses a seed and prints it.
    seed = request.config.getoption("--seed") or 0
    flags = [f"-max_total_time={SECONDS}", f"-seed={seed}", "-max_len=2048", "-timeout=60"]
    with contextlib.ExitStack() as stack:
        started = {}
        for name, target in zip(names, targets, strict=True):
            folder = tmp_path_factory.mktemp(target)
            (folder / "corpus").mkdir()
            for number, content in enumerate(STARTING_INPUTS[name]):
                (folder / "corpus" / str(number)).write_bytes(content)
            # libFuzzer limits its peak memory, which starts at that of the process that forked it.
            command = ["timeout", SECONDS + 300, ROOT / "build-fuzz" / target, "corpus", *flags]
            fuzzer = Process(command, cwd=folder)
            started[name] = stack.enter_context(fuzzer), folder
        yield started


@pytest.mark.slow
@pytest.mark.parametrize("name", STARTING_INPUTS)
def test_fuzz(fuzzers, name):
    fuzzer, folder = fuzzers[name]
    code = fuzzer.wait(SECONDS + 300)
    assert code == 0, f"the input is in {folder}\n{fuzzer.stderr[:300]}\n{fuzzer.stderr[-5000:]}"
