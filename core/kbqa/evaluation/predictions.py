"""What a system made of one question, as it is stored and judged."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Prediction:
    """`covered` says whether the gold form was a candidate, where both are known."""

    qid: str
    logical_form: str = ""
    answer: list[str] = field(default_factory=list)
    confidence: float | None = None
    entities: dict[str, dict[str, Any]] = field(default_factory=dict)
    reason: str = ""
    flags: list[str] = field(default_factory=list)
    failed: bool = False
    candidates: int | None = None
    covered: bool | None = None
    milliseconds: dict[str, float] = field(default_factory=dict)
