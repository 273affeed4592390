"""Prints a header as Doxygen should read it, without its `detail` parts.

In the headers, a comment serves every declaration up to the next comment or blank line. Doxygen
gives it to the first alone, so it is repeated here.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

DETAIL = re.compile(r"^namespace detail \{.*?^\}  // namespace detail$"
                    r"|^template [^\n]*\ninline constexpr bool detail::[^\n]*", re.M | re.S)


def with_repeated_comments(lines: list[str]) -> Iterator[str]:
    comment: list[str] = []
    previous = ""
    for line in lines:
        if line.lstrip().startswith("///"):
            comment = [*comment, line] if previous.lstrip().startswith("///") else [line]
        elif not line:
            comment = []
        elif comment and (previous.endswith((";", "}")) or previous.startswith("#define")):
            indent = comment[0].index("/")
            if re.match(rf" {{{indent}}}[^ }}]", line) and "///<" not in line:
                yield from comment
        yield line
        previous = line


if __name__ == "__main__":
    text = DETAIL.sub("", Path(sys.argv[1]).read_text(encoding="utf-8"))
    text = text.replace(" protected:", " private:")  # No class is meant to be derived from.
    print("\n".join(with_repeated_comments(text.splitlines())))
