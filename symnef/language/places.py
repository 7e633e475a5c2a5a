"""Where something stands in a document that is made of several files."""

from dataclasses import dataclass, field


@dataclass(frozen=True, order=True)
class Place:
    """A line of a file, and the label of the equation there. `rank` is the order of reading."""

    rank: int
    file: str
    line: int
    label: str | None = field(default=None, compare=False)

    def __str__(self) -> str:
        """What follows the word "line" in a message."""
        return f"{self.line} of {self.file}"


# In a file of statements, a number is enough.
Line = int | Place
