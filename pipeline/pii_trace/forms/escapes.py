"""Read URL, JSON, HTML and Markdown escapes, and write a new value with the escapes of the one it replaces."""

import html
import re
import unicodedata
from collections import defaultdict
from html.entities import codepoint2name
from itertools import chain, repeat
from urllib.parse import quote, unquote

HEX = "[0-9a-fA-F]"
TAIL = f"%(?:25)?[89abAB]{HEX}"
BYTE = r"\\{1,2}x"
NEXT_BYTE = f"{BYTE}[89abAB]{HEX}"
# One character each. Payloads nested in payloads are escaped twice, hence "%25", "\\\\" and "&amp;".
ESCAPE = re.compile(
    rf"%(?:25)?(?:[2-7]{HEX}|0[9aAdD]|[cdCD]{HEX}{TAIL}|[eE]{HEX}(?:{TAIL}){{2}}|[fF][0-4](?:{TAIL}){{3}})"
    rf"|\\{{1,4}}(?:u[dD][89abAB]{HEX}{{2}}\\{{1,4}}u[dD][c-fC-F]{HEX}{{2}}|u{HEX}{{4}}|[nrt\"'/_.@*+()#-])"
    rf"|{BYTE}(?:[cdCD]{HEX}{NEXT_BYTE}|[eE]{HEX}(?:{NEXT_BYTE}){{2}}|[c-fC-F]{HEX})"
    r"|[ÃÄÅ][\xa1-\xbf]"  # UTF-8 that was read as Latin-1
    rf"|&(?:amp;)?(?:#[0-9]{{1,7}}|#[xX]{HEX}{{1,6}}|[A-Za-z]{{2,8}});"
)
FULL_WIDTH = re.compile(r"[！-～\s]+")
HALF_WIDTH_KANA = re.compile("[ｦ-ﾟ]+")
TO_FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("!"), ord("~") + 1)}
SPELLING = re.compile(f"{ESCAPE.pattern}|.", re.DOTALL)
LETTER = "[A-Za-zÀ-ÖØ-öø-ɏΆ-ӿ]"
LETTER_BY_LETTER = re.compile(rf"{LETTER}([ -]){LETTER}(?:\1{LETTER}){{2,30}}")  # as on the phone: "B-E-R-G"
CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
INVISIBLE = re.compile("[\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


def decode_escape(escape: str) -> str | None:
    """The character that one match of ESCAPE stands for, or None if it only looks like an escape."""
    if escape[0] == "%":
        decoded = unquote(unquote(escape))
    elif escape[0] == "&":
        decoded = html.unescape(html.unescape(escape))
    elif escape[0] != "\\":
        decoded = escape.encode("latin-1").decode()
    elif "x" in escape:
        data = bytes.fromhex(escape.replace("\\", "").replace("x", ""))
        decoded = data.decode("utf-8" if len(data) > 1 else "latin-1", "replace")
    elif "u" in escape:
        decoded = bytes.fromhex(escape.replace("\\", "").replace("u", "")).decode("utf-16-be", "replace")
    else:
        decoded = CONTROLS.get(escape[-1], escape[-1])
    return decoded if len(decoded) == 1 and decoded != "\ufffd" else None


def unescape(text: str) -> str:
    return ESCAPE.sub(lambda match: decode_escape(match[0]) or match[0], text)


def plain(text: str) -> str:
    """A value as it reads: without escapes or invisible characters, and with its accents composed."""
    text = text[::2] if LETTER_BY_LETTER.fullmatch(text) else unescape(text)
    if text.isascii():
        return text
    text = HALF_WIDTH_KANA.sub(lambda kana: unicodedata.normalize("NFKC", kana[0]), text)
    return unicodedata.normalize("NFC", INVISIBLE.sub("", text))


def escaped_like(source: str, text: str) -> str:
    """`text` with the escapes that `source` uses, in its full-width letters, or spelled out as it is."""
    if spelled := LETTER_BY_LETTER.fullmatch(source):
        return spelled[1].join(filter(str.isalnum, text))
    if FULL_WIDTH.fullmatch(source):
        return text.translate(TO_FULL_WIDTH)
    if not ESCAPE.search(source):
        return text
    # A character may be escaped in one place and not in another, like the "@" in a password and the one after it.
    spellings: dict[str, list[str]] = defaultdict(list)
    for piece in SPELLING.findall(source):
        spellings[(len(piece) > 1 and decode_escape(piece)) or piece].append(piece)
    escapes = {character: pieces[0] for character, pieces in spellings.items() if pieces[0] != character}
    # Letters beyond ASCII follow the source's own, and a URL can hold none unescaped.
    models = [escape for character, escape in escapes.items() if not character.isascii()]
    model = next(iter(models or (escape for escape in escapes.values() if escape[0] == "%")), None)
    remaining = {character: chain(pieces, repeat(pieces[-1])) for character, pieces in spellings.items()}
    return "".join(
        next(remaining[character])
        if character in remaining
        else _escape(character, model)
        if model and not character.isascii()
        else character
        for character in text
    )


def _escape(character: str, model: str) -> str:
    if model[0] == "%":
        escape = quote(character, errors="replace").replace("%", "%25" if model.startswith("%25") else "%")
        return escape.lower() if model.islower() else escape
    if model[0] == "&":
        opening = "&amp;" if model.startswith("&amp;") else "&"
        if "#" not in model and ord(character) in codepoint2name:
            return f"{opening}{codepoint2name[ord(character)]};"
        return f"{opening}#x{ord(character):X};" if "#x" in model.lower() else f"{opening}#{ord(character)};"
    if model[0] != "\\":
        return character.encode(errors="replace").decode("latin-1") if "¡" <= character <= "ÿ" else character
    if "x" in model:
        data = character.encode("utf-8" if model.count("x") > 1 or character > "ÿ" else "latin-1", "replace")
        return "".join(f"{model[: model.index('x')]}x{byte:02x}" for byte in data)
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2)
    opening = model[: model.index("u") + 1]
    return "".join(opening + unit for unit in (units if model == model.lower() else units.upper()).split())
