"""The manual's Python runs: each page's blocks in order, in one namespace."""

import re

import pytest

import polyad_build


@pytest.mark.filterwarnings("ignore::polyad.PolyadWarning")
@pytest.mark.parametrize(
    "page", ["README.md", "docs/tutorial.md", "docs/python.md", "docs/migrating.md", "docs/parafac2.md"]
)
def test_a_pages_code_runs(page):
    text = (polyad_build.ROOT / page).read_text("utf-8")
    namespace = {}
    for block in re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        lines_before = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(lines_before + block[1], page, "exec"), namespace)
