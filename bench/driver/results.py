"""What a run found, and how saved runs combine."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from driver.cases import Case


@dataclass
class Results:
    cases: list[Case]
    processor: str
    held_to_avx2: bool
    versions: dict[str, str] = field(default_factory=dict)
    lacking: dict[str, str] = field(default_factory=dict)  # a contender, and why
    skipped: dict[str, str] = field(default_factory=dict)  # a contender's case, and why

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1)

    @classmethod
    def load(cls, paths: list[Path]) -> "Results":
        """Several files count as further rounds of one run."""
        runs = []
        for path in paths:
            try:
                fields = json.loads(path.read_text(encoding="utf-8"))
                runs.append(cls(**fields | {"cases": [Case(**case) for case in fields["cases"]]}))
            except (KeyError, TypeError, ValueError) as error:
                raise SystemExit(f"{path} is not a scoreboard.json: {error}") from None
        for run in runs[1:]:
            runs[0].add_rounds(run)
        return runs[0]

    def add_rounds(self, other: "Results") -> None:
        self._take_notes(other)
        known = {case.label: case for case in self.cases}
        for theirs in other.cases:
            if ours := known.get(theirs.label):
                ours.rounds += theirs.rounds
                for who, seconds in theirs.seconds.items():
                    ours.seconds[who] = min(seconds, ours.seconds.get(who, seconds))
            else:
                self.cases.append(theirs)

    def fill_from(self, saved: "Results") -> None:
        """A fresh time stands even if it is worse, since the code may have changed."""
        self._take_notes(saved)
        known = {case.label: case for case in saved.cases}
        for ours in self.cases:
            if theirs := known.get(ours.label):
                ours.seconds = theirs.seconds | ours.seconds
                ours.rounds = ours.rounds or theirs.rounds

    def _take_notes(self, other: "Results") -> None:
        if (self.processor, self.held_to_avx2) != (other.processor, other.held_to_avx2):
            raise SystemExit("Runs on different processors or levels cannot be combined")
        self.versions = other.versions | self.versions
        self.lacking = other.lacking | self.lacking
        self.skipped = other.skipped | self.skipped
