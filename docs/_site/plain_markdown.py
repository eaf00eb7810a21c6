"""A Sphinx extension that lets the pages stay plain Markdown, and the docstrings plain text.

It makes the sidebar from the lists in index.md, captions the code blocks that have a `title`, gives
a page to each file or folder of the repository that the manual links to, links the public names in
docstrings, and shortens signatures.
"""

import re
from html import escape
from pathlib import Path

from docutils import nodes
from pygments.lexers import TextLexer
from sphinx import addnodes
from sphinx.util.inspect import signature_from_str, stringify_signature

import unolab

LISTED_PAGE = re.compile(r"^- \[(.+?)\]\((\S+)\.md\)", re.MULTILINE)
TITLED_BLOCK = re.compile(r'\n```(\w+) title="(.+?)"$', re.MULTILINE)
ARRAY_DETAILS = re.compile(r"(?<=ndarray)\[.*?dtype\[.*?\]\]")
LANGUAGES = {".py": "python", ".yaml": "yaml", ".js": "js", ".cff": "yaml", "": "text"}


def add_sidebar(app, page, source):
    """Give the index a hidden table of contents for each of its sections that lists pages."""
    if page != app.config.root_doc:
        return
    for section in source[0].split("\n## ")[1:]:
        caption = section.partition("\n")[0]
        entries = "".join(f"{title} <{path}>\n" for title, path in LISTED_PAGE.findall(section))
        if entries:
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n"


def caption_blocks(app, page, source):
    """Show a block's file name. It takes the blank line before, so that lines keep their number."""
    source[0] = TITLED_BLOCK.sub(r"```{code-block} \1\n:caption: '`\2`'", source[0])


def link_to_files(app, doctree):
    """Point each link to a folder or a text file at the page that `file_pages` makes for it.

    Any other file stays a download, and a link to nothing stays for Sphinx to warn of.
    """
    page = app.env.docname
    for link in list(doctree.findall(is_link_to_path)):
        name, path = app.env.relfn2path(link["reftarget"], page)
        if Path(path).is_dir() or is_text(Path(path)):
            app.env.metadata[page].setdefault("linked_files", []).append(name)
            address = app.builder.get_relative_uri(page, f"files/{name}")
            link.replace_self(nodes.reference("", "", *link[0].children, refuri=address))


def is_link_to_path(node):
    """Return whether a node is a Markdown link to something other than a page or an anchor."""
    return (
        isinstance(node, addnodes.pending_xref | addnodes.download_reference)
        and node["reftype"] == "myst"
        and node["refdomain"] != "doc"
        and not node.get("reflocalid")
    )


def is_text(path):
    return path.is_file() and path.suffix in LANGUAGES


def file_pages(app):
    """Yield a page for each linked file, and for each linked folder one with the files in it."""
    linked = {name for page in app.env.metadata.values() for name in page.get("linked_files", ())}
    for name in sorted(linked):
        path = Path(app.srcdir, name)
        body = f"<h1>{escape(name)}</h1>"
        if path.is_dir():
            for file in filter(is_text, sorted(path.glob("[!_.]*"))):
                body += f"<h2>{escape(file.name)}</h2>{highlighted(app, file)}"
        else:
            body += highlighted(app, path)
        yield f"files/{name}", {"title": escape(name), "body": body}, "page.html"


def highlighted(app, file):
    return app.builder.highlighter.highlight_block(file.read_text("utf-8"), LANGUAGES[file.suffix])


def link_public_names(app, what, name, value, options, lines):
    """Turn each `word` of a docstring into code, and a public name into a link as well."""

    def markup(quoted):
        word, ending = quoted.groups()
        is_public = word in unolab.__all__ and word != "odds"
        code = f":py:obj:`~unolab.{word}`" if is_public else f"``{word}``"
        return rf"{code}\ {ending}" if ending else code  # as in `Section`s

    lines[:] = re.sub(r"`([^`]+)`(\w*)", markup, "\n".join(lines)).split("\n")


def keep_colons(app, what, name, value, options, lines):
    """Give a property an empty type, or napoleon takes all before its first colon for one."""
    if what in ("attribute", "property") and lines and ":" in lines[0]:
        lines[0] = f": {lines[0]}"


def drop_argument_types(app, what, name, value, options, signature, returns):
    """Leave out the types of arguments, which are long unions that the docstrings put in words."""
    if not signature:
        return None
    arguments = stringify_signature(signature_from_str(signature), show_annotation=False)
    return arguments, "" if isinstance(value, type) else ARRAY_DETAILS.sub("", returns or "")


def setup(app):
    app.add_lexer("csv", TextLexer)
    app.connect("source-read", add_sidebar)
    app.connect("source-read", caption_blocks)
    app.connect("doctree-read", link_to_files, priority=400)  # before downloads are collected
    app.connect("html-collect-pages", file_pages)
    app.connect("autodoc-process-docstring", link_public_names, priority=400)  # before napoleon
    app.connect("autodoc-process-docstring", keep_colons, priority=450)
    app.connect("autodoc-process-signature", drop_argument_types)
