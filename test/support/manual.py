"""The pages of the manual, and the commands in them."""
import re

from support.build import SOURCE

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]

_COMMAND = re.compile(r"(?m)^(?:    |    \$ |\$ )((?:\w+=\S+ )*(?:pprof|profrun|profcc|profcxx|"
                      r"proffc|mpiexec|mpicc|cp|sed) .*|pprof)$")
_PLACEHOLDER = re.compile(r" \[[A-Za-z-]")


def commands_in(page):
    """Without the synopses, and without comments."""
    lines = [re.sub(r"\s+# .*", "", line) for line in _COMMAND.findall(page.read_text())]
    return [line for line in lines if not _PLACEHOLDER.search(line)]
