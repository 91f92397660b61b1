"""Runs a script's test_* functions and reports them in TAP."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

SOURCE = Path(os.environ["G_TEST_SRCDIR"]).parent
BUILD = Path(os.environ["WARPLINE_PROGRAM_DIR"])
APP_ID = "dev.warpline.Warpline"


class Skip(Exception):
    pass


def introspect(topic):
    return json.loads((BUILD / "meson-info" / f"intro-{topic}.json").read_text())


def option(name):
    return next(entry["value"] for entry in introspect("buildoptions") if entry["name"] == name)


def need(*tools):
    for tool in tools:
        if shutil.which(tool) is None:
            raise Skip(f"{tool} is not installed")


def need_window():
    if not any(target["name"] == "warpline-gui" for target in introspect("targets")):
        raise Skip("Warpline was built without its window")


def run(*words, **variables):
    """Returns stdout and stderr together. The command must succeed."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(words, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, f"{words} ended with {done.returncode}:\n{done.stdout}"
    return done.stdout


def main():
    """Each test runs in an empty folder."""
    tests = [test for name, test in vars(sys.modules["__main__"]).items() if name.startswith("test_")]
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            try:
                test()
                print(f"ok {number} {test.__name__}")
            except Skip as reason:
                print(f"ok {number} {test.__name__} # SKIP {reason}")
            except AssertionError:
                traceback.print_exc()
                print(f"not ok {number} {test.__name__}")
