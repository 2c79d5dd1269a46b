"""A progress bar for a terminal or a notebook."""

import html
import sys
import time
from typing import Any

from ._types import Json

_DELAY_SECONDS = 0.5  # so that a quick fit shows no bar
_REFRESH_SECONDS = 0.2
_WIDTH = 20


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class ProgressBar:
    """Shows nothing where nobody watches, as in a pipe or a log."""

    def __init__(self) -> None:
        self._next_time = time.monotonic() + _DELAY_SECONDS
        self._line = ""
        self._display: Any = None

    def show(self, state: Json) -> None:
        sweep, limit = state["sweep"], state["max_iter"]
        done, text = sweep, f"sweep {sweep} of at most {limit}"
        if "passes" in state:
            whole, share = divmod(state["passes"], 1)
            done, limit, text = int(100 * share), 100, f"pass {whole + 1:.0f} over the file"
        if time.monotonic() < self._next_time or not 0 < done < limit:
            return
        self._next_time = time.monotonic() + _REFRESH_SECONDS
        if "value" in state:
            text += f", {state['measure']} {state['value']:.6f}"
        if in_notebook():
            self._show_html(f'<progress value="{done}" max="{limit}"></progress> {html.escape(text)}')
        elif sys.stderr and sys.stderr.isatty():
            self._show_line(f"[{'#' * (_WIDTH * done // limit):{_WIDTH}}] {text}")

    def clear(self) -> None:
        if self._display:
            self._show_html("")
        if self._line:
            self._show_line("")

    def _show_html(self, markup: str) -> None:
        bundle = {"text/html": markup, "text/plain": ""}
        if self._display:
            self._display.update(bundle, raw=True)
        else:
            self._display = sys.modules["IPython"].display.display(bundle, raw=True, display_id=True)

    def _show_line(self, line: str) -> None:
        print(f"\r{line:{len(self._line)}}\r", end="", file=sys.stderr, flush=True)
        self._line = line
