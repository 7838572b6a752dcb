"""How a work is shown to visitors. None of it is in any key, so editing it rebuilds nothing."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field

from reconciler.catalog import keyboard
from reconciler.document import fields
from reconciler.document.fields import Duration, Model, Several, Text
from reconciler.errors import suggest
from reconciler.manifest.hours import Hours, with_its_unit

IDLE = 180.0
BUTTONS = {"left-click": 0b1, "middle-click": 0b10, "right-click": 0b100, "wheel": 0b11000}
"""With their bits in VNC's pointer message."""
USUAL = frozenset({*keyboard.HARMLESS, "left-click"})
ON_REQUEST = frozenset({"esc", "ctrl", *(f"f{number}" for number in range(1, 13)), *BUTTONS})


def _an_input(written: str) -> str:
    name, known = keyboard.usual_name(written), sorted(USUAL | ON_REQUEST)
    if name not in known:
        is_barred = name in ("alt", "altgr", "meta", "menu") or "+" in name
        hint = "visitors never have Alt, the Windows key or combinations" if is_barred else suggest(name, known)
        raise ValueError(f"has {fields.quoted(written)}, which is no key or button of a visitor's; {hint}")
    return name


def _an_aspect(text: str) -> str:
    if text in ("period", "square"):
        return text
    if not (match := re.fullmatch(r"\s*([1-9]\d{0,3}(?:\.\d+)?)\s*[:/xX]\s*([1-9]\d{0,3})\s*", text)):
        raise ValueError(f"must be period, square, or a shape such as 4:3, not {fields.quoted(text)}")
    return f"{match[1]}:{match[2]}"


def _a_rotation(value: Any) -> int:
    if not (match := re.fullmatch(r"(-?(?:0|90|180|270))\s*(°|deg|degrees)?", str(value).strip())):
        raise ValueError(f"must be 0, 90, 180 or 270, not {fields.quoted(value)}")
    return int(match[1]) % 360


def _a_time_or_never(value: Any) -> Any:
    return 0 if str(value).lower() in ("never", "off", "no", "false") else with_its_unit(value)


Input = Annotated[Text, AfterValidator(_an_input)]
Pixels = Annotated[int, Field(ge=0, le=16384)]
Length = Annotated[int, Field(ge=1, le=16384)]


class Display(Model):
    aspect: Annotated[Text, AfterValidator(_an_aspect)] = Field(
        "period", description="Period: as its monitor showed the mode. Square: with square pixels. Or a shape, as 4:3."
    )
    scaling: Literal["smooth", "pixels", "whole", "none"] = Field(
        "smooth", description="Pixels keeps their edges. Whole does too, and enlarges only by whole numbers."
    )
    rotation: Annotated[int, BeforeValidator(_a_rotation)] = Field(0, description="Degrees, clockwise.")


class Visitors(Model):
    input: Several[Literal["pointer", "keyboard"]] = Field((), description="What the gallery view passes on.")
    also: Several[Input] = Field((), description="Such as esc, ctrl, f1, right-click or wheel.")
    never: Several[Input] = Field((), description="Keys by which this work would be ended or left.")
    area: tuple[Pixels, Pixels, Length, Length] | None = Field(
        None, description="The pointer stays in this x, y, width and height."
    )
    idle_reset: Annotated[Duration, BeforeValidator(_a_time_or_never)] = Field(
        "3m",
        validate_default=True,
        description="After so long with no input, the work goes back to its ready state. Or never.",
    )

    def for_a_guest_with(self, layout: keyboard.Layout) -> Self:
        """Keys arrive by their place, and `never` names them by what they type."""
        return self.model_copy(update={"never": tuple(keyboard.place_of(each, layout) for each in self.never)})

    @property
    def allowed(self) -> frozenset[str]:
        """The names of the keys and buttons that reach the work."""
        asked = (USUAL | set(self.also)) - set(self.never)
        return frozenset(each for each in asked if ("pointer" if each in BUTTONS else "keyboard") in self.input)


class Exhibition(Model):
    display: Display = Field(Display(), description="How the gallery view shows the picture.")
    visitors: Visitors = Field(Visitors(), description="What visitors may do.")
    hours: Hours | None = Field(None, description="When it is on. Left out: always.")
