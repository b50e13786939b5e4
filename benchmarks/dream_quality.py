"""Scores the configured model on invented weeks, against what a perfect review would write.

It uses the `[model]` of your home, in throwaway homes: only the invented messages are sent.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from memcal_tui.api.owner import dreaming
from memcal_tui.home import Home
from tests.support import weeks
from tests.support.dream_quality import COLUMNS, score


def _print_row(name: str, cells: Any) -> None:
    print(f"{name:<14}" + "".join(f"{cell:>11}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(weeks.FOLDER.glob("*.json")))
    files = parser.parse_args().files
    if (model := dreaming.model(Home())) is None:
        sys.exit("No model is chosen, so there is nothing to score. See 'memcal model'.")
    print(f"{model.name} at {model.address}. The labels are model-written.")
    _print_row("week", COLUMNS)
    total: Counter[str] = Counter()
    for file in files:
        with tempfile.TemporaryDirectory() as folder:
            counts, error = score(file, Path(folder), model)
        total += counts
        _print_row(file.stem, (counts[column] for column in COLUMNS))
        if error:
            print(f"  The dream failed: {error}")
    _print_row("all", (total[column] for column in COLUMNS))


if __name__ == "__main__":
    main()
