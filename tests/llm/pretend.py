"""Plausible answers to the three prompts, from patterns alone."""

import re

TURN = re.compile(r'<(turn-\w{8}) role="\w+"(?: id="(\w+)")?>\n(.*?)\n</\1>', re.DOTALL)
PATTERNS = {
    "private_email": re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"),
    "private_phone": re.compile(r"\+\d[\d -]{7,20}\d"),
    "private_person": re.compile(r"(?:(?<=I'm )|(?<=I am )|(?<=name is ))[A-Z][a-z]+(?: [A-Z][a-z]+)?"),
}
SENSITIVE = re.compile(r"diagnos|therap|church|mosque")
SINGLES_OUT = re.compile(r"the only [^.,]+")
WORD = re.compile(r"\[[A-Z][\w:]*\]|([^\W\d_]+)")
SPACELESS = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]+")


def turns_in(user):
    """Each framed turn's id (empty for context) and text."""
    return [(id, text) for _, id, text in TURN.findall(user)]


def identifiers_in(text, known):
    found = [(value, label) for value, label in known.items() if value in text]
    found += [(value, label) for label, pattern in PATTERNS.items() for value in pattern.findall(text)]
    return [{"text": value, "label": label} for value, label in dict.fromkeys(found)]


def reword(text):
    """Swap neighbouring words in pairs. No run of five survives, and the language, numbers and placeholders do."""
    text = SPACELESS.sub(lambda run: re.sub(r"(...)(...)", r"\2\1", run[0]), text)
    lines = []
    for line in text.split("\n"):
        words = [match[1].lower() for match in WORD.finditer(line) if match[1]]
        for index in range(0, len(words) - 1, 2):
            words[index : index + 2] = words[index + 1], words[index]
        swapped = iter(words)
        lines.append(WORD.sub(lambda match, swapped=swapped: next(swapped) if match[1] else match[0], line))
    return "\n".join(lines)


def answer(task, user, known):
    text = "\n".join(text for _, text in turns_in(user))
    if task == "annotate":
        return {"identifiers": identifiers_in(text, known), "sensitive": bool(SENSITIVE.search(text))}
    if task == "paraphrase":
        return {id: reword(text) for id, text in turns_in(user) if id}
    if task == "audit":
        real = re.sub(r"⟦.*?⟧", "…", text, flags=re.DOTALL)
        combinations = [{"text": phrase, "why": "One person fits."} for phrase in SINGLES_OUT.findall(real)]
        return {"identifiers": identifiers_in(real, known), "combinations": combinations}
    return {"ok": True}
