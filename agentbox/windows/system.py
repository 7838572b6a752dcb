"""A Windows system's trust, clock, power, disks and CD."""

import binascii
import ctypes
import struct
import time

from agentbox.dialect import in_background, raw
from agentbox.files import has_label
from agentbox.windows import api
from agentbox.windows.api import DWORD, POINTER, WORD, advapi32, crypt32, kernel32, user32

FIXED, CD = 3, 5
FORCED_REBOOT = 0x2 | 0x4
REGISTRY_STORE, OF_THE_MACHINE, REPLACE_EXISTING = 12, 0x20000, 3
PRIVILEGE = api.structure(("count", DWORD), ("id", DWORD * 2), ("enabled", DWORD))
DOS_CALL, RESET_DRIVE = 1, 0x710D


def drives(kind):
    # type: (int) -> list[str]
    return [name + ":" for name in "CDEFGHIJKLMNOPQRSTUVWXYZ" if kernel32.GetDriveType(name + ":\\") == kind]


def claim(name):
    # type: (str) -> None
    """On NT even an administrator must switch a privilege on."""
    if api.Strings.wide:
        token, privilege = POINTER(), PRIVILEGE(count=1, enabled=2)
        api.must(advapi32.OpenProcessToken(kernel32.GetCurrentProcess(), 0x28, ctypes.byref(token)), name)
        advapi32.LookupPrivilegeValue(None, name, privilege.id)
        advapi32.AdjustTokenPrivileges(token, 0, privilege, 0, None, None)
        refusal = api.last_error()
        kernel32.CloseHandle(token)
        if refusal:
            raise api.Refused(name, refusal)


def stir(seed):
    # type: (bytes) -> None
    """CryptGenRandom takes what its buffer holds as a further seed. Windows offers no more than that."""
    provider = POINTER()
    api.must(advapi32.CryptAcquireContext(ctypes.byref(provider), None, None, 1, 0xF0000000), "randomness")
    advapi32.CryptGenRandom(provider, len(seed), ctypes.create_string_buffer(seed))
    advapi32.CryptReleaseContext(provider, 0)


def flush(drive):
    # type: (str) -> None
    device = "\\\\.\\" + ((api.Strings.wide and drive) or "vwin32")
    access = api.Strings.wide and api.GENERIC_WRITE
    handle = api.must(kernel32.CreateFile(device, access, api.SHARE_READ_WRITE, None, api.OPEN_EXISTING, 0, 0), drive)
    try:
        if api.Strings.wide:
            api.must(kernel32.FlushFileBuffers(handle), drive)
        else:
            registers = ctypes.create_string_buffer(struct.pack("<7I", 0, ord(drive[0]) - 64, 0, RESET_DRIVE, 0, 0, 0))
            api.must(kernel32.DeviceIoControl(handle, DOS_CALL, registers, 28, registers, 28, DWORD(), None), drive)
    finally:
        kernel32.CloseHandle(handle)


class System:
    def do_trust_certificate(self, pem):
        # type: (str) -> None
        """In the machine's store, which unlike the user's asks nobody."""
        body = binascii.a2b_base64(raw("".join([line for line in pem.splitlines() if not line.startswith("-")])))
        function = crypt32.find("CertOpenStore")
        function.restype = POINTER
        store = function(POINTER(REGISTRY_STORE), 0, None, OF_THE_MACHINE, raw("Root"))
        api.must(store or 0, "the store of trusted roots")
        try:
            data = ctypes.create_string_buffer(body)
            added = crypt32.CertAddEncodedCertificateToStore(store, 1, data, len(body), REPLACE_EXISTING, None)
            api.must(added, "the certificate")
        finally:
            crypt32.CertCloseStore(store, 0)

    def do_set_clock(self, seconds):
        # type: (float) -> None
        claim("SeSystemtimePrivilege")
        year, month, day, hour, minute, second = time.gmtime(seconds)[:6]
        moment = (WORD * 8)(year, month, 0, day, hour, minute, second, int(seconds % 1 * 1000))
        api.must(kernel32.SetSystemTime(moment), "the clock")

    def do_sync(self):
        # type: () -> None
        for drive in drives(FIXED):
            flush(drive)

    def do_reboot(self):
        # type: () -> None
        def restart():
            # type: () -> None
            time.sleep(0.5)  # Windows 98 ends the agent at once, and the reply must be out by then
            user32.ExitWindowsEx(FORCED_REBOOT, 0)

        claim("SeShutdownPrivilege")
        in_background(restart)

    def do_mount_cd(self, name, label):
        # type: (str, str) -> str | None
        """The drive whose file `name` starts with `label`; nothing if none has that CD yet."""
        for drive in drives(CD):
            if has_label(drive + "\\" + name, label):
                return drive
        return None
