"""Makes the README and pyproject.toml fit for the package's page, which cannot be edited later.

The release workflow runs it in its own checkout, with the repository's URL and the commit.
"""

import re
import sys
from pathlib import Path

RELATIVE_LINK = re.compile(r"(!?)\[([^\]]*)\]\((?![a-z]+:)([^)\s]+)\)")
CODE_BLOCK = re.compile(r"(^```.*?^```$)", re.MULTILINE | re.DOTALL)


def published_readme(text, repository, commit):
    """With links to the files of that commit, and installing by name."""

    def absolute(link):
        is_image, label, target = link.groups()
        path = f"README.md{target}" if target.startswith("#") else target
        return f"{is_image}[{label}]({repository}/{'raw' if is_image else 'blob'}/{commit}/{path})"

    sections = CODE_BLOCK.split(text)
    sections[::2] = [RELATIVE_LINK.sub(absolute, prose) for prose in sections[::2]]
    text = "".join(sections).replace("<its URL>", repository)
    text = re.sub(r", which\s+is\s+not\s+on\s+PyPI\s+yet", ": `pip install collide2d`", text)
    if re.search(r"not\s+on\s+PyPI", text):
        raise ValueError("the README says that the package is not on PyPI, in words not known here")
    return text


def project_urls(repository, commit):
    urls = {
        "Source": repository,
        "Documentation": f"{repository}/blob/{commit}/docs/guide.md",
        "Changelog": f"{repository}/blob/{commit}/CHANGELOG.md",
        "Issues": f"{repository}/issues",
    }
    return "\n[project.urls]\n" + "".join(f'{name} = "{url}"\n' for name, url in urls.items())


if __name__ == "__main__":
    readme, project = Path("README.md"), Path("pyproject.toml")
    readme.write_text(published_readme(readme.read_text("utf-8"), *sys.argv[1:]), "utf-8")
    project.write_text(project.read_text("utf-8") + project_urls(*sys.argv[1:]), "utf-8")
