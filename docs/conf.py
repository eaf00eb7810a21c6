"""Sphinx's settings for the manual, which `make docs` builds into build/site.

The source folder is the repository's root. So the README and its neighbors are pages too, and a
relative link means the same on the site as on a code host.
"""

import sys
from pathlib import Path

import unolab

sys.path.append(str(Path(__file__).parent / "_site"))

project = "unolab"
release = unolab.__version__
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "plain_markdown",
]

root_doc = "docs/index"
source_suffix = {".md": "markdown"}
include_patterns = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "docs/**"]
exclude_patterns = [".*", "build", "results"]  # so that Sphinx does not search them
myst_heading_anchors = 6
smartquotes = False  # They would turn the -- of a flag into a dash.

autodoc_member_order = "bysource"
napoleon_attr_annotations = False
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_google_docstring = False
napoleon_use_param = False  # Arguments that share a description share an entry.
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"unolab {release}"
html_static_path = ["_site/static"]
html_css_files = ["manual.css"]
html_extra_path = ["_site/index.html"]
html_search_scorer = str(Path(__file__).parent / "_site/scorer.js")
html_copy_source = False
html_show_copyright = False
copybutton_exclude = ".linenos, .gp, .go"  # Prompts and output are not copied.
