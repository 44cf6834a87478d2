"""Posts made by rule from a claim, since the written ones never follow it word for word."""

import random
import re

from matchers.words import english_frequencies

_FRAME = re.compile(r"^(?:(?:In|On) [^,]*\d{4}, |An? [\w ]{0,20}(?:photograph|video|image) shows )")
_NAME = re.compile(r"(?<!in )(?<!at )(?<!near )\b(?:[A-Z][\w.]+ )*([A-Z]\w+)(?= [a-z])")
_FRAMES = ("{}", "{}", "{}", "BREAKING: {}", "Wow. {}", "{} Share this!", "{} Unbelievable", "Just heard: {}")
_DEBUNKS = (
    "Debunked: {}",
    "Stop saying {}",
    "People still fall for the hoax that {}",
    "Fact check: it is false that {}",
)
_STAND_INS = """father, mother, brother, sister, son, daughter, wife, husband, ex, cousin, nephew, aide, lawyer, driver,
    bodyguard, assistant, manager, neighbour, rival, friend, fan, supporter, critic, lookalike, impersonator, double,
    former employee, coach, doctor, landlord, supplier, customer"""


def echo(claim: str) -> str:
    return random.choice(_FRAMES).format(_FRAME.sub("", claim))


def debunk(claim: str) -> str:
    return random.choice(_DEBUNKS).format(_FRAME.sub("", claim))


def with_stand_in(post: str, claim: str) -> str | None:
    """The post, about someone close to the claim's subject. A made-up name is one that English lacks."""
    for name in _NAME.finditer(post):
        if name[1].lower() not in english_frequencies() and re.search(rf"\b{name[1]}\b(?!['’])", claim):
            role = random.choice(_STAND_INS.split(",")).strip()
            forms = (f"{name[0]}'s {role}", f"{name[0]}'s {role}", f"A {role} of {name[0]}", f"A {name[0]} {role}")
            return None if role in claim else post[: name.start()] + random.choice(forms) + post[name.end() :]
    return None
