"""Running the commands that serve, as a user does."""

import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def started(*arguments, cwd, warning=b""):
    """Gives the URL that the command prints, and then checks that it stops without complaint."""
    command = [sys.executable, "-m", "simcore_cli", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            url = re.search(rb"http://\S+", process.stdout.readline())
            assert url, process.stderr.read()
            yield url[0].decode()
        finally:
            process.terminate()
            _, errors = process.communicate()
    assert warning in errors if warning else errors == b""
    assert process.returncode == 0 or sys.platform == "win32"
