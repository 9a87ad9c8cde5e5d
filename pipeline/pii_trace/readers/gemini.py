"""The activity log of Gemini Apps, from Google Takeout."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from pii_trace.readers.chats import Chat, Item, Message, message
from pii_trace.readers.options import ReadOptions

BLOCKS = re.compile(r"p|div|br|hr|h[1-6]|[uod]l|li|d[td]|pre|blockquote|table|tr|section|details|summary")
HTML_SPACE = re.compile(r"[ \t\r\n]+")


def read_gemini(item: Item, options: ReadOptions) -> Iterator[Chat | Message]:
    products = " ".join([item["header"], *(item.get("products") or ())])
    if ("Gemini" in products or "Bard" in products) and item["title"].lstrip().startswith(options.gemini_prefix):
        answers = [html_text(answer["html"]) for answer in item.get("safeHtmlItem") or ()]
        prompt = message("user", item["title"].lstrip().removeprefix(options.gemini_prefix))
        yield Chat(None, [prompt, message("assistant", *answers)] if answers else [prompt])
    else:
        yield Message("other_activity")


def html_text(html: str) -> str:
    parser = TextParser()
    parser.feed(html + "<br>")  # this flushes the last text; `close` would too, in quadratic time on broken tags
    parser.end_line()
    return "\n".join(parser.lines)


class TextParser(HTMLParser):
    """A line for each block. Inline tags add no space, which would split an identifier."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self.pieces: list[str] = []
        self.bullet = ""
        self.preformatted = self.invisible = self.after_cell = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if BLOCKS.fullmatch(tag):
            self.end_line()
        if tag == "li":
            self.bullet = "- "
        elif tag in ("td", "th") and self.after_cell:
            self.pieces.append(" | ")
        self.after_cell = tag in ("td", "th") or (self.after_cell and tag != "tr")
        self.preformatted |= tag == "pre"
        self.invisible |= tag in ("script", "style")

    def handle_endtag(self, tag: str) -> None:
        if BLOCKS.fullmatch(tag):
            self.end_line()
        if tag == "li":
            self.bullet = ""
        self.preformatted &= tag != "pre"
        self.invisible &= tag not in ("script", "style")

    def handle_data(self, data: str) -> None:
        if not self.invisible:
            self.pieces.append(data)

    def end_line(self) -> None:
        text = "".join(self.pieces)
        text = text.strip("\n") if self.preformatted else HTML_SPACE.sub(" ", text).strip()
        self.pieces = []
        if text.strip():
            self.lines.append(self.bullet + text)
            self.bullet = ""
