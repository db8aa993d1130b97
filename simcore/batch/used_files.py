"""The files of code and data that a batch's runs used. Rows list them, so that a resume can see an edit."""

import os
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from simcore.errors import SimcoreError
from simcore.usercode import fingerprint_files
from simcore.usercode.fingerprints import hash_file

Digests = dict[str, str]  # By a file's path from the folder of the row's scenario.


def digest_of(file: Path) -> str:
    """Hashes a file as it is now. In Python, comments and layout do not count."""
    if file.suffix != ".py" or not file.is_file():
        return hash_file(file)
    definitions = fingerprint_files(file.parent, [file.name], {})
    return xxh3_64_hexdigest(ascii([(name, one.hash) for name, one in definitions.items()]).encode())


class UsedFiles:
    """What the rows of one file have used so far."""

    def __init__(self, output: Path) -> None:
        self._output = output
        self._digests: dict[str, str] = {}  # By absolute path.

    def check_unchanged(self, scenario: str, listed: Digests) -> None:
        """Takes the files that a stored row lists, and refuses if one has changed since."""
        for name, digest in listed.items():
            path = os.path.realpath(Path(scenario).parent / name)
            self._add(path, digest)
            self._add(path, digest_of(Path(path)))

    def first_uses(self, scenario: str, used: dict[str, str]) -> Digests:
        """Takes a new row's digests by absolute path, and returns those that no earlier row has listed."""
        new = [path for path in sorted(used) if self._add(path, used[path])]
        folder = Path(scenario).parent.resolve() if new else None
        return {Path(os.path.relpath(path, folder)).as_posix(): used[path] for path in new}

    def _add(self, path: str, digest: str) -> bool:
        is_new = path not in self._digests
        if self._digests.setdefault(path, digest) != digest:
            raise SimcoreError(
                f"{self._output}: its rows come from other code or data, since {os.path.relpath(path)} has "
                "changed; write to another file, or delete this one to start again"
            )
        return is_new
