from benchmarks.page import SECTIONS, with_section


def section(name, text):
    return f"## {SECTIONS[name]}\n\n{text}\n"


def test_a_section_replaces_only_itself():
    page = "\n".join(["# Benchmarks\n", section("scaling", "old\n\n### part\n\nold"), section("buckets", "kept")])
    new = section("scaling", r"new \1")
    assert with_section(page, "scaling", new) == "\n".join(["# Benchmarks\n", new, section("buckets", "kept")])


def test_a_missing_section_goes_last_and_only_once():
    page = with_section("# Benchmarks\n", "queries", section("queries", "one"))
    assert with_section(page, "queries", section("queries", "two")) == "# Benchmarks\n\n" + section("queries", "two")
