"""Read URL, JSON, HTML and Markdown escapes, and write a new value with the escapes of the one it replaces."""

import html
import re
from urllib.parse import unquote

HEX = "[0-9a-fA-F]"
TAIL = f"%(?:25)?[89abAB]{HEX}"
# One character each. Payloads nested in payloads are escaped twice, hence "%25", "\\\\" and "&amp;".
ESCAPE = re.compile(
    rf"%(?:25)?(?:[2-7]{HEX}|0[9aAdD]|[cdCD]{HEX}{TAIL}|[eE]{HEX}(?:{TAIL}){{2}}|[fF][0-4](?:{TAIL}){{3}})"
    rf"|\\{{1,4}}(?:u[dD][89abAB]{HEX}{{2}}\\{{1,4}}u[dD][c-fC-F]{HEX}{{2}}|u{HEX}{{4}}|[nrt\"'/_.@*+()#-])"
    rf"|&(?:amp;)?(?:#[0-9]{{1,7}}|#[xX]{HEX}{{1,6}}|[A-Za-z]{{2,8}});"
)
CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def decode_escape(escape: str) -> str | None:
    """The character that one match of ESCAPE stands for, or None if it only looks like an escape."""
    if escape[0] == "%":
        plain = unquote(unquote(escape))
    elif escape[0] == "&":
        plain = html.unescape(html.unescape(escape))
    elif "u" in escape:
        plain = bytes.fromhex(escape.replace("\\", "").replace("u", "")).decode("utf-16-be", "replace")
    else:
        plain = CONTROLS.get(escape[-1], escape[-1])
    return plain if len(plain) == 1 and plain != "\ufffd" else None


def unescape(text: str) -> str:
    return ESCAPE.sub(lambda match: decode_escape(match[0]) or match[0], text)
