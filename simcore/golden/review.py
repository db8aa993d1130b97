"""Reviews a suite's failures: the user accepts, rejects or skips each."""

from collections.abc import Callable, Mapping, Sequence
from textwrap import indent

from simcore.compare.formatting import pluralize
from simcore.errors import SimcoreError, one_line
from simcore.golden.results import UPGRADE_ADVICE, Result, retime_test

_CHOICES = {"a": "accept", "m": "mend the timing", "r": "reject", "s": "skip", "o": "one by one", "q": "quit"}


class Review:
    """An interactive review. `ask` returns None once there are no more answers, which quits."""

    def __init__(self, print_line: Callable[[str], None], ask: Callable[[str], str | None]) -> None:
        self._print, self._ask = print_line, ask
        self._rejected: list[Result] = []
        self._quit = False

    def walk(self, groups: Mapping[str, Sequence[Result]]) -> None:
        """Asks about each group of failures. An accepted golden is written at once, so quitting is safe."""
        for number, (cause, group) in enumerate(groups.items(), 1):
            if not self._quit:
                self._print(f"Cause {number} of {len(groups)}, {pluralize(len(group), 'test')}: {cause}")
                self._group(group)
                self._print("")
        failures = [result for group in groups.values() for result in group]
        accepted, rejected = sum(result.updated for result in failures), len(self._rejected)
        for result in self._rejected:
            self._print(f"to mend: {result.name}: {result.summary}")
        self._print(
            f"{accepted:,} accepted, {rejected:,} rejected, {len(failures) - accepted - rejected:,} skipped"
        )

    def _group(self, group: Sequence[Result]) -> None:
        self._show(group[0])
        for result in group[1:]:
            self._print(f"  {result.name}: {result.summary}")
        if group[0].moved_by_upgrade:
            self._print(UPGRADE_ADVICE)
        if self._decide(group) == "o":
            for result in group:
                if not self._quit:
                    self._show(result)
                    self._decide([result])

    def _show(self, result: Result) -> None:
        self._print(f"  {result.name}\n{indent(result.explanation, '    ')}")
        if lost := result.lost_code:
            self._print(one_line(f"    warning: {lost}"))

    def _decide(self, results: Sequence[Result]) -> str:
        mend = "m" if any(result.retiming for result in results) else ""
        choice = self._choice(f"a{mend}rs{'o' if len(results) > 1 else ''}q", len(results))
        self._quit = choice == "q"
        if choice == "r":
            self._rejected += results
        for result in results if choice == "a" else ():
            self._accept(result)
        for result in results if choice == "m" else ():
            self._mend(result)
        return choice

    def _choice(self, keys: str, count: int) -> str:
        words = {key: f"{_CHOICES[key]} all" if count > 1 and key in "ars" else _CHOICES[key] for key in keys}
        question = ", ".join(f"[{key}]{word[1:]}" for key, word in words.items()) + "? "
        while (answer := self._ask(question)) is not None:
            typed = answer.strip().lower()
            if typed and typed[0] in words and words[typed[0]].startswith(typed):
                return typed[0]
        return "q"

    def _mend(self, result: Result) -> None:
        """Retimes the script in its file, and accepts the run of that."""
        if not result.retiming:
            self._print(f"not mended: {result.name}: it is not the same play at other times")
            return
        try:
            again = retime_test(result)
        except SimcoreError as error:
            self._print(one_line(f"not mended: {error}"))
            return
        self._print(f"retimed {result.name}")
        self._accept(again)
        result.updated = again.updated

    def _accept(self, result: Result) -> None:
        if not result.acceptable:
            reason = "it breaks its `expect`" if result.failed else "it gave no run"
            self._print(f"not accepted: {result.name}: {reason}")
            return
        result.accept()
        self._print(one_line(f"wrote {result.golden}") if result.updated else f"not accepted: {result.error}")
