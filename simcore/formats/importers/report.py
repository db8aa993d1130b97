"""What an import guessed, and what it left out."""

from collections import Counter

from simcore.formats.importers.roles import RoleDecision


class ImportReport:
    """Collects guesses and omissions. Identical ones are counted on one line."""

    def __init__(self) -> None:
        self._guessed: Counter[tuple[str, str, str]] = Counter()
        self._left_out: Counter[tuple[str, str, str]] = Counter()
        self._places: dict[str, int] = {}  # Lines are listed place by place, in the file's order.
        self.warning: str | None = None

    def begin(self, where: str) -> None:
        self._places.setdefault(where, len(self._places))

    def decision(self, where: str, what: str, decision: RoleDecision, count: int = 1) -> None:
        if decision.role == "empty":
            self.leave_out(where, what, decision.why, count)
        elif not decision.given:
            self.guess(
                where,
                what,
                f"{decision.role}{' and dynamic' if decision.dynamic else ''}, by {decision.why}",
                count,
            )

    def guess(self, where: str, what: str, text: str, count: int = 1) -> None:
        self.begin(where)
        self._guessed[where, what, text] += count

    def leave_out(self, where: str, what: str, why: str, count: int = 1) -> None:
        self.begin(where)
        self._left_out[where, what, why] += count

    @property
    def guessed(self) -> list[str]:
        return self._lines(self._guessed)

    @property
    def left_out(self) -> list[str]:
        return self._lines(self._left_out)

    def _lines(self, entries: Counter[tuple[str, str, str]]) -> list[str]:
        return [
            ": ".join(filter(None, (where, f"{what} ×{count:,}" if count > 1 else what, text)))
            for (where, what, text), count in sorted(entries.items(), key=lambda e: self._places[e[0][0]])
        ]
