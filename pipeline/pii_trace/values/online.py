"""Synthetic email addresses and URLs. By default their domains are reserved ones, which reach nobody."""

from collections.abc import Collection

import regex

from pii_trace.forms.folding import fold_word
from pii_trace.forms.online import DOT, Email, online, values_in_url
from pii_trace.forms.respelled.code_search import SHORTEST_ANYWHERE
from pii_trace.forms.scripts import cased_like
from pii_trace.values.handles import RANDOM_LOOKING, Handles
from pii_trace.values.kinds import Draw, draw_day_shift, draw_kind

# Query keys, file extensions and API versions tell of the site, and not of the person.
URL_PIECE = regex.compile(
    r"(?P<local>[\w.+-]{1,64}+)@(?P<domain>[\w-]++(?:\.[\w-]++)++)"
    r"|(?P<host>(?:[\w-]{1,63}+\.){1,5}(?:com|org|net|io)\b)"
    r"|(?P<kept>https?(?=://)|(?<=[?&])[a-z_]{1,20}(?==)|\.(?:html?|php|aspx?|pdf|docx?|xlsx?|csv|json|xml|txt|md|jsp|png|jpe?g|zip|git)\b|\bv\d\b)"
    r"|[\p{L}\p{M}\p{N}]++(?:[_ -][\p{L}\p{M}\p{N}]++)*+"
)
SPOKEN_DOT = regex.compile(r"( dot |[\[(]dot[\])])", regex.IGNORECASE)
POPULAR_PROVIDERS = 6


class Addresses:
    """Remembers each domain's replacement, so that colleagues still share one."""

    def __init__(self, handles: Handles, realistic: bool, source_domains: Collection[str]) -> None:
        self.handles, self.rng, self.memory, self.realistic = handles, handles.rng, handles.memory, realistic
        self.reserved = [domain for domain in online("reserved") if domain not in source_domains]

    def email(self, email: Email) -> str:
        scheme = email.local[:7] if email.local.lower().startswith("mailto:") else ""
        pieces = SPOKEN_DOT.split(email.local.removeprefix(scheme))
        pieces[::2] = self.handles.rewrite("\0".join(piece.replace("\0", "") for piece in pieces[::2])).split("\0")
        domain = _dotted_like(email.domain, self._domain(DOT.sub(".", email.domain), mail=True))
        return scheme + "".join(pieces) + email.at + cased_like(email.domain, domain)

    def url(self, url: regex.Match[str]) -> str:
        host, rest = url["host"], URL_PIECE.sub(self._url_piece, url["rest"] or "")
        if host[0] == "[" or host.replace(".", "").isdecimal():
            number = host.strip("[]")
            host = host.replace(number, self._ip_address(number))
        elif host.lower() not in online("platforms") or rest == (url["rest"] or ""):
            host = cased_like(host, self._domain(host, mail=False))
        elif not self.realistic:  # the site is no secret, and the text may speak of it
            host = f"{host.split('.')[-2]}.{next(iter(self.reserved), 'example')}"
        user = self._user(url["user"] or "")
        return f"{url['scheme'] or ''}{user}{url['www'] or ''}{host}{url['port'] or ''}{rest}"

    def with_known_codes(self, source: str, drawn: str) -> str:
        """A URL that was redrawn symbol by symbol, with the values that its password and tokens have on their own."""
        for inner, _ in values_in_url(source) if "://" in source else ():
            on_its_own = self.memory.get(("code", inner))
            if on_its_own and (len(on_its_own), len(drawn)) == (len(inner), len(source)):
                start = source.rindex(inner)
                drawn = drawn[:start] + on_its_own + drawn[start + len(inner) :]
        return drawn

    def _ip_address(self, address: str) -> str:
        on_its_own = self.memory.get(("code", address))
        return on_its_own or self.memory.recall(("domain", address), lambda: self._new_ip_address(address))

    def _new_ip_address(self, address: str) -> str:
        language = self.handles.language
        draw = Draw(self.rng, language, self.realistic, day_shift=draw_day_shift((), language, self.rng))
        return draw_kind("private_url", [address], draw)[0]

    def _user(self, user: str) -> str:
        """What stands before a URL's host: "name:password@"."""
        name, _, password = user.removesuffix("@").partition(":")
        if on_its_own := self.memory.get(("code", password)):
            return f"{self.handles.rewrite(name, personal=False)}:{on_its_own}@"
        return self.handles.rewrite(user, personal=False)

    def _url_piece(self, match: regex.Match[str]) -> str:
        if match["local"]:
            return self.email(Email(match["local"], "@", match["domain"]))
        if match["host"]:  # as in a redirect: a word in its place could make somebody's real domain
            return self._domain(match["host"], mail=False)
        piece, named = match[0], self.handles.holds_name(match[0])
        if match["kept"] and not named:
            return piece
        if len(piece) >= SHORTEST_ANYWHERE and (on_its_own := self.memory.get(("code", piece))):
            return on_its_own
        if RANDOM_LOOKING.search(piece) and not named:
            return self.handles.other(piece)
        return self.handles.rewrite(piece, personal=False)

    def _domain(self, domain: str, mail: bool) -> str:
        domain = fold_word(domain)
        everyones = mail and (domain in online("providers") or domain in online("reserved"))
        draw = self._realistic if self.realistic else self._safe
        return self.memory.recall(("domain", domain), lambda: draw(domain, everyones))

    def _realistic(self, domain: str, everyones: bool) -> str:
        if everyones:
            return self.rng.choice([other for other in online("providers")[:POPULAR_PROVIDERS] if other != domain])
        ending = regex.search(r"(?:\.(?:co|com|org|ac))?\.[a-z]{2,3}$", domain)
        return f"{self.handles.new_word()}{self.handles.new_word()}{ending[0] if ending else '.com'}"

    def _safe(self, domain: str, everyones: bool) -> str:
        parents = [parent for parent in self.reserved if not domain.endswith(parent)] or ["example"]
        unused = [parent for parent in self.reserved if parent not in self.handles.used]
        if everyones and unused:
            self.handles.used.add(parent := self.rng.choice(unused))
            return parent
        return f"{self.handles.new_word()}.{self.rng.choice(parents)}"


def _dotted_like(model: str, domain: str) -> str:
    """With its dots written as those of "post dot test", or mistyped as in "gmail,com" and "gmail"."""
    dot = DOT.search(model)
    if not dot:
        return domain.partition(".")[0]
    return dot[0].join(domain.rsplit(".", 1)) if dot[0] in (",", " ") else domain.replace(".", dot[0])
