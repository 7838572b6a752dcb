"""Files on Mac OS 9. Only a copy inside the guest carries resource forks; the wire has the data fork."""

import calendar
import os
import time

import macfs
import macostools

from agentbox.classic.paths import from_mac, to_mac
from agentbox.core import new_id
from agentbox.dialect import REFUSALS, make_folder, raw
from agentbox.files import Files

MYPY = False
if MYPY:
    from typing import Any

EPOCH = calendar.timegm(time.gmtime(0))
"""When this Python's clock starts, on the wire's."""
VERSION = raw(";1")
"""What the files of an ISO 9660 CD have at the end of their names here."""


def unversioned(name):
    # type: (Any) -> Any
    if name.endswith(VERSION):
        return name[: -len(VERSION)].rstrip(raw("."))
    return name


def existing(path):
    # type: (Any) -> Any
    """The path, as a CD has it."""
    for each in (path, path + VERSION, path + raw(".") + VERSION):
        if os.path.exists(each):
            return each
    return path


class ClassicFiles(Files):
    def native(self, path):
        # type: (str) -> Any
        return existing(to_mac(path))

    def name_of(self, path):
        # type: (Any) -> str
        return from_mac(unversioned(path)).split("/")[-1]

    def describe(self, path):
        # type: (Any) -> dict[str, Any] | None
        found = Files.describe(self, path)
        if found:
            found["modified"] += EPOCH
        return found

    def replace(self, source, target):
        # type: (Any, Any) -> None
        if not os.path.isfile(target) or source.lower() == target.lower():
            os.rename(source, target)
            return
        aside = os.path.join(os.path.dirname(target), new_id())
        os.rename(target, aside)
        try:
            os.rename(source, target)
        except REFUSALS:
            os.rename(aside, target)
            raise
        os.remove(aside)

    def set_date(self, path, modified):
        # type: (Any, float) -> None
        created, _, backed_up = macfs.FSSpec(path).GetDates()
        macfs.FSSpec(path).SetDates(created, modified - EPOCH, backed_up)

    def set_mode(self, path, mode):
        # type: (Any, int) -> None
        """There are no modes here."""

    def copy(self, source, target):
        # type: (Any, Any) -> None
        if os.path.isdir(source):
            names = os.listdir(source)
            make_folder(target)
            for name in names:
                self.copy(os.path.join(source, name), os.path.join(target, unversioned(name)))
        else:
            self.put(self.copy_file, source, target)

    def copy_file(self, source, target):
        # type: (Any, Any) -> None
        macostools.copy(source, target, 0, 1)  # with both forks, its type and its dates

    def do_delete(self, path):
        # type: (str) -> None
        if self.native(path).endswith(raw(":")):
            raise ValueError("%s is a whole disk; name what is to be deleted" % path)
        Files.do_delete(self, path)
