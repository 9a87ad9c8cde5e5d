"""Look inside base64 and hexadecimal blocks, where no other search would see an identifier."""

import base64
import binascii
import re
from collections.abc import Iterator

# One run, or the wrapped lines of MIME and PEM, whose breaks may be written as JSON escapes.
BASE64 = re.compile(
    r"(?<![A-Za-z0-9+/_-])(?:(?:[A-Za-z0-9+/_-]{60,}+(?:\r?\n|(?:\\r)?\\n))++[A-Za-z0-9+/_-]*+|[A-Za-z0-9+/_-]{12,}+)={0,2}"
)
LINE_BREAK = re.compile(r"\s|\\[rn]")
HEX = re.compile(r"(?:0x)?((?:[0-9a-fA-F]{2})+)")
WORDS = re.compile(r"(?:[A-Z]?[a-z]+[_/-]?)++|[A-Z_]+")
# Pictures, documents and archives: they may show anything, and we cannot read them.
FILE_SIGNATURES = (
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"RIFF",
    b"%PDF",
    b"PK\x03\x04",
    b"\x1f\x8b\x08",
    b"\xd0\xcf\x11",
)
LARGEST_ICON = 1000  # bytes


def encoded_blocks(text: str) -> Iterator[tuple[int, int, str | None]]:
    """The offsets and content of each block that decodes to text. The content is None for an embedded file."""
    for match in BASE64.finditer(text):
        if WORDS.fullmatch(match[0]):
            continue
        for start, block in _candidates(match):
            content = _decode(block)
            decoded = content.replace(b"\0", b"").decode(errors="replace")  # without its zeros, Latin UTF-16 reads too
            is_picture = content.startswith(FILE_SIGNATURES[:4])
            if content.startswith(FILE_SIGNATURES) and (len(content) > LARGEST_ICON or not is_picture):
                yield start, start + len(block), None
                break
            if decoded and _is_text(decoded):
                yield start, start + len(block), decoded
                break


def _candidates(match: re.Match[str]) -> Iterator[tuple[int, str]]:
    yield match.start(), match[0]
    if "/" in match[0] and len(match[0]) < 2000:  # one segment of a URL's path
        for segment in re.finditer(r"[^/]{12,}", match[0]):
            yield match.start() + segment.start(), segment[0]


def _decode(block: str) -> bytes:
    block = LINE_BREAK.sub("", block).rstrip("=")
    if digits := HEX.fullmatch(block):
        return binascii.unhexlify(digits[1])
    whole = block[:-1] if len(block) % 4 == 1 else block  # a block that was cut short
    return base64.urlsafe_b64decode(whole + "==")


def _is_text(decoded: str) -> bool:
    sample = decoded[:2000]
    unreadable = sum(each == "\ufffd" or not (each.isprintable() or each.isspace()) for each in sample)
    return unreadable * 10 <= len(sample)
