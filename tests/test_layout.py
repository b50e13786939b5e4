"""The rules of docs/architecture.md that import-linter cannot state."""

import re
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
    assert (
        matching(
            r"\bSELECT\b|\bdb\.(rows?|value|column|run)\(",
            "cli/",
            "screens/",
            "assistants/",
            "demo/",
        )
        == []
    )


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
