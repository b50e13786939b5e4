"""The quality of leads, possible links and notice.

    python -m benchmarks.leads [FOLDER...] [--chat FILE...]

A folder holds weeks or lives; the default is the project's own. A chat is a file of REALTALK.
"""

import argparse
from collections import Counter
from pathlib import Path

from tests.support import real_chat, weeks
from tests.support.gate_quality import SETS, quality

_FOLDERS = [*SETS.values(), weeks.LIVES, weeks.LIVES / "untuned"]
_SHARES = (
    ("changed plans with a lead about them", "changed_led", "changed"),
    ("changes whose last evidence is a lead", "settling_led", "settling"),
    ("never-mentioned plans with a lead", "unmentioned_led", "unmentioned"),
    ("leads that are about their plan", "leads_right", "leads"),
    ("cross-thread recall", "right", "about"),
    ("cross-thread precision", "right", "nominated"),
    ("new plans flagged or on notice", "plans_seen", "plans"),
    ("threads on notice with no new plan", "noise", "notice"),
)


def report(name: str, total: Counter[str]) -> None:
    print(name)
    for label, part, whole in _SHARES:
        share = 100 * total[part] / max(total[whole], 1)
        print(f"  {label:<44} {total[part]:>4} of {total[whole]:<4} {share:>4.0f} %")


def report_chat(files: list[Path]) -> None:
    print("Real chat")
    for label, counted, linked in (
        ("false possible links", "links", False),
        ("false leads, when the plans rest on it", "leads", True),
    ):
        total = quality(week for file in files for week in real_chat.scenarios(file, linked=linked))
        found, messages = total[counted], total["messages"]
        print(f"  {label:<44} {found:>4} in {messages:<5} {1000 * found / messages:.1f} in 1,000")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=_FOLDERS)
    parser.add_argument("--chat", nargs="+", type=Path, default=[])
    given = parser.parse_args()
    for folder in given.folders:
        if not (files := sorted(folder.glob("*.json"))):
            parser.error(f"{folder} holds no .json file")
        report(str(folder), quality(files))
    if given.chat:
        report_chat(given.chat)


if __name__ == "__main__":
    main()
