"""An amount that is known only between two bounds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Range:
    low: float = 0
    high: float = 0

    @classmethod
    def exactly(cls, value: float) -> "Range":
        return cls(value, value)

    def __add__(self, other: "Range") -> "Range":
        return Range(self.low + other.low, self.high + other.high)

    def __mul__(self, other: "Range") -> "Range":
        return Range(self.low * other.low, self.high * other.high)
