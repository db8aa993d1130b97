"""Walking a suite's failures with someone who accepts, rejects or skips them."""

from collections.abc import Callable, Mapping, Sequence
from textwrap import indent

from simcore.compare.words import counted
from simcore.golden.results import Result

_CHOICES = {"a": "accept", "r": "reject", "s": "skip", "o": "one by one", "q": "quit"}


class Review:
    """`ask` returns None once there are no more answers, which quits."""

    def __init__(self, tell: Callable[[str], None], ask: Callable[[str], str | None]) -> None:
        self._tell, self._ask = tell, ask
        self._rejected: list[Result] = []
        self._quit = False

    def walk(self, groups: Mapping[str, Sequence[Result]]) -> None:
        """Writes each accepted golden at once, so that quitting loses nothing."""
        for number, (cause, group) in enumerate(groups.items(), 1):
            if not self._quit:
                self._tell(f"Cause {number} of {len(groups)}, {counted(len(group), 'test')}: {cause}")
                self._group(group)
                self._tell("")
        failures = [result for group in groups.values() for result in group]
        accepted, rejected = sum(result.updated for result in failures), len(self._rejected)
        for result in self._rejected:
            self._tell(f"to mend: {result.test}: {result.summary}")
        self._tell(
            f"{accepted:,} accepted, {rejected:,} rejected, {len(failures) - accepted - rejected:,} skipped"
        )

    def _group(self, group: Sequence[Result]) -> None:
        self._show(group[0])
        for result in group[1:]:
            self._tell(f"  {result.test}: {result.summary}")
        if self._decide(group) == "o":
            for result in group:
                if not self._quit:
                    self._show(result)
                    self._decide([result])

    def _show(self, result: Result) -> None:
        self._tell(f"  {result.test}\n{indent(result.explanation, '    ')}")

    def _decide(self, results: Sequence[Result]) -> str:
        choice = self._choice("arsoq" if len(results) > 1 else "arsq", len(results))
        self._quit = choice == "q"
        if choice == "r":
            self._rejected += results
        for result in results if choice == "a" else ():
            self._accept(result)
        return choice

    def _choice(self, keys: str, count: int) -> str:
        words = {key: _CHOICES[key] + " all" * (count > 1 and key in "ars") for key in keys}
        question = ", ".join(f"[{key}]{word[1:]}" for key, word in words.items()) + "? "
        while (answer := self._ask(question)) is not None:
            typed = answer.strip().lower()
            if typed and typed[0] in words and words[typed[0]].startswith(typed):
                return typed[0]
        return "q"

    def _accept(self, result: Result) -> None:
        if not result.acceptable:
            reason = "it breaks its `expect`" if result.failed else "it gave no run"
            self._tell(f"not accepted: {result.test}: {reason}")
            return
        result.accept()
        self._tell(f"wrote {result.golden}" if result.updated else f"not accepted: {result.error}")
