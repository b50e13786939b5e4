"""The rules of docs/architecture.md that import-linter cannot state."""

import re
from collections import Counter
from graphlib import TopologicalSorter

import grimp

from tests.support.folders import ROOT

PACKAGE = ROOT / "memcal_tui"
SOURCE = {
    str(path.relative_to(PACKAGE)): path.read_text("utf-8")
    for path in PACKAGE.rglob("*.py")
    if "migrations" not in path.parts
}


def matching(pattern, *folders):
    return [
        name
        for name, text in SOURCE.items()
        if name.startswith(folders or "") and re.search(pattern, text)
    ]


def test_no_modules_import_each_other():
    graph = grimp.build_graph("memcal_tui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_interfaces_hold_no_sql():
    sql = r"\b(SELECT|PRAGMA|DELETE FROM)\b|\bdb\.(rows?|value|column|run)\("
    assert matching(sql, "cli/", "screens/", "assistants/", "demo/") == []
    assert matching(sql, "api/", "engine/", "brief/") == []


def test_a_file_or_class_is_found_by_searching_for_its_name():
    """A command's file has the command's name, whatever else does."""
    files = [name.rpartition("/")[2] for name in SOURCE if not name.startswith("cli/commands/")]
    classes = re.findall(r"^class ([A-Z]\w*)", "\n".join(SOURCE.values()), re.M)
    assert {name for name, uses in Counter(files + classes).items() if uses > 1} == {"__init__.py"}


def test_few_files_query_the_messages():
    files = matching(r"(FROM|JOIN|UPDATE|INTO)\s+(\w+\.)?messages\b|select\(\s*MessageRow")
    assert 0 < len([name for name in files if not name.startswith("sources/")]) <= 20


def test_tests_and_benchmarks_share_only_the_support_folder():
    for path in (ROOT / "tests").rglob("*.py"):
        assert not re.search(r"^(from|import) benchmarks", path.read_text("utf-8"), re.M), path
    for path in (ROOT / "benchmarks").glob("*.py"):
        assert not re.search(r"^from tests\.(?!support)", path.read_text("utf-8"), re.M), path


def test_the_files_that_the_docs_name_exist():
    text = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    named = re.findall(r"`([a-z_]+/[a-z_/]+\.py)`", text)
    assert named
    assert [name for name in named if name not in SOURCE and not (ROOT / name).exists()] == []
