"""Counts false masks on sentences that people wrote, none of which holds a secret.

python -m benchmarks.masking FOLDER   # of JSON Lines with a `text`
"""

import json
import sys
from pathlib import Path

from memcal_tui.archive.turns.masking import masked


def main(folder: Path) -> None:
    lines = (line for file in folder.glob("*.jsonl") for line in file.read_text().splitlines())
    texts = sorted({json.loads(line)["text"] for line in lines})
    wrong = [(text, after) for text in texts if (after := masked(text)) != text]
    for text, after in wrong:
        print(f"{text}\n  {after}")
    print(f"{len(wrong)} of {len(texts):,} sentences were masked")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
