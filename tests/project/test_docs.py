import re


def pages(root):
    folders = ["docs", "bench", "examples", "tests"]
    return [*root.glob("*.md"), *(page for each in folders for page in (root / each).rglob("*.md"))]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_lead_somewhere(root):
    broken = []
    for page in pages(root):
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(root)}: {path}#{anchor}")
    assert broken == []


def test_readme_lists_every_page(root):
    readme = (root / "README.md").read_text()
    assert [
        page.name for page in root.glob("docs/*.md") if f"(docs/{page.name})" not in readme
    ] == []
