"""Turns text and key combinations into Linux input codes, which libvirt translates for any guest."""

import unicodedata
from functools import cache
from typing import Literal

from reconciler.errors import suggest

Chord = tuple[int, ...]
"""Keys that are held down together."""

Layout = Literal["us", "de", "fr"]
LAYOUTS: dict[Layout, str] = {"us": "US", "de": "German", "fr": "French"}

# From the code of a row's first key: what its keys give alone, with Shift, and with AltGr. A space is nothing, and a
# combining accent is a dead key.
_ROWS: dict[Layout, dict[int, tuple[str, ...]]] = {
    "us": {
        2: ("1234567890-=", "!@#$%^&*()_+"),
        16: ("qwertyuiop[]", "QWERTYUIOP{}"),
        30: ("asdfghjkl;'`", 'ASDFGHJKL:"~'),
        43: ("\\zxcvbnm,./", "|ZXCVBNM<>?"),
    },
    "de": {
        2: ("1234567890ß\u0301", '!"§$%&/()=?\u0300', " ²³   {[]}\\"),
        16: ("qwertzuiopü+", "QWERTZUIOPÜ*", "@ €        ~"),
        30: ("asdfghjklöä\u0302", "ASDFGHJKLÖÄ°"),
        43: ("#yxcvbnm,.-", "'YXCVBNM;:_", "       µ"),
        86: ("<", ">", "|"),
    },
    "fr": {
        2: ("&é\"'(-è_çà)=", "1234567890°+", " ~#{[|`\\^@]}"),
        16: ("azertyuiop\u0302$", "AZERTYUIOP\u0308£", "  €"),
        30: ("qsdfghjklmù²", "QSDFGHJKLM%"),
        43: ("*wxcvbn,;:!", "µWXCVBN?./§"),
        86: ("<", ">"),
    },
}
_ACCENTS = {"^": "\u0302", "`": "\u0300"}
_NAMED = {
    "esc": 1,
    "backspace": 14,
    "tab": 15,
    "enter": 28,
    "ctrl": 29,
    "shift": 42,
    "alt": 56,
    "space": 57,
    "capslock": 58,
    "f11": 87,
    "f12": 88,
    "altgr": 100,
    "home": 102,
    "up": 103,
    "pageup": 104,
    "left": 105,
    "right": 106,
    "end": 107,
    "down": 108,
    "pagedown": 109,
    "insert": 110,
    "delete": 111,
    "meta": 125,
    "menu": 127,
    **{f"f{number}": 58 + number for number in range(1, 11)},
}
_SYNONYMS = {"escape": "esc", "return": "enter", "control": "ctrl", "del": "delete", "win": "meta", "cmd": "meta"}
_PLAIN = {char: code for first, (row, _) in _ROWS["us"].items() for code, char in enumerate(row, first)}
CODES = _PLAIN | _NAMED
HARMLESS = (
    *_PLAIN,
    *("space", "enter", "backspace", "tab", "shift", "delete"),
    *("up", "down", "left", "right", "home", "end", "pageup", "pagedown"),
)
"""Keys that no desktop or player takes for itself."""


def usual_name(key: str) -> str:
    return _SYNONYMS.get(name := key.lower().replace(" ", ""), name)


def place_of(name: str, layout: Layout) -> str:
    """The name of the key that has this character in the layout. Keys are named after a US keyboard's."""
    code = _characters(layout).get(name, (None,))[-1]
    return next((each for each, its_code in _PLAIN.items() if its_code == code), name)


def spell(text: str, layout: Layout = "us") -> list[Chord]:
    """The chords that type `text` in a guest that has this layout."""
    return [each for char in unicodedata.normalize("NFC", text) for each in _chords_for(char, layout)]


def _chords_for(char: str, layout: Layout) -> list[Chord]:
    known = _characters(layout)
    if char in known:
        return [known[char]]
    parts = f" {_ACCENTS[char]}" if char in _ACCENTS else unicodedata.normalize("NFD", char)
    if parts[0] in " aeiouAEIOU" and parts[1:] in known:
        return [known[parts[1:]], known[parts[0]]]
    raise ValueError(f"has {char!r}, which is not on a {LAYOUTS[layout]} keyboard; put such text in a file instead")


@cache
def _characters(layout: Layout) -> dict[str, Chord]:
    held: tuple[Chord, ...] = ((), (CODES["shift"],), (CODES["altgr"],))
    levels = ((first, *pair) for first, rows in _ROWS[layout].items() for pair in zip(held, rows, strict=False))
    found = {char: (*keys, code) for first, keys, row in levels for code, char in enumerate(row, first)}
    return found | {" ": (CODES["space"],), "\n": (CODES["enter"],), "\t": (CODES["tab"],)}


def chord(combination: str, layout: Layout = "us") -> Chord:
    """The keys of a combination such as `ctrl+alt+delete`. A letter is where the layout has it."""
    is_plus = combination.endswith("++")
    names = list(map(usual_name, combination.removesuffix("++").split("+")))
    for name in names:
        if name not in CODES:
            hint = "join keys with +, as in ctrl+c" if "-" in name else suggest(name, _NAMED)
            raise ValueError(f'has no key "{name}"; {hint}')
    if len(names) > 6:
        raise ValueError("holds more than 6 keys at once; press them one after another")
    codes = (_characters(layout)[name][0] if len(name) == 1 and name.isalpha() else CODES[name] for name in names)
    return (*codes, *(_characters(layout)["+"] if is_plus else ()))
